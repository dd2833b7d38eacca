// Decides whether the device of a routed output may be given sound, from how its stream behaves.
#ifndef FFSND_ROUTED_H
#define FFSND_ROUTED_H

#include "output/stream_watch.h"

struct routed {
	struct stream_watch watch;
	enum stream_health health;
	bool is_usable;
	bool has_stuck; // and has not run since
};

// A device whose stream has yet to start is used only if `mixer_can_wait`, as it can in silence.
void routed_review(struct routed *routed, const struct pipewire_status *stream, bool is_awake,
		   bool mixer_can_wait);

static inline bool routed_is_awaited(const struct routed *routed) {
	return routed->is_usable && routed->health == STREAM_STARTING;
}

#endif
