#include "output/routed.h"

void routed_review(struct routed *routed, const struct pipewire_status *stream, bool is_awake,
		   bool mixer_can_wait) {
	if (!is_awake) {
		routed->watch.progress_ns = now_ns();
	}
	routed->health = stream_watch_update(&routed->watch, stream);
	if (routed->health == STREAM_STARTING) {
		routed->is_usable |= mixer_can_wait && !routed->has_stuck;
	} else {
		routed->is_usable = routed->health == STREAM_RUNNING;
		routed->has_stuck = routed->health == STREAM_STUCK;
	}
}
