// Tells from a stream's state and callbacks whether it runs, is about to, or is stuck.
#ifndef FFSND_STREAM_WATCH_H
#define FFSND_STREAM_WATCH_H

#include "common/clock.h"
#include "output/pipewire_status.h"

#define STREAM_START_MS 2000 // for it to start; Bluetooth can take over a second
#define STALL_MS 500         // a stream that has not been called for this long has stopped

enum stream_health {
	STREAM_ABSENT,
	STREAM_STARTING,
	STREAM_RUNNING,
	STREAM_STUCK,
};

struct stream_watch {
	enum pipewire_state state;
	uint64_t callbacks;
	int64_t progress_ns; // when it last woke, changed state or was called
};

static inline enum stream_health stream_watch_update(struct stream_watch *watch,
						     const struct pipewire_status *stream) {
	if (stream->state != watch->state || stream->callbacks != watch->callbacks) {
		*watch = (struct stream_watch){stream->state, stream->callbacks, now_ns()};
	}
	int64_t stuck_ms = (now_ns() - watch->progress_ns) / (NS_PER_SECOND / 1000);
	switch (stream->state) {
	case PIPEWIRE_STREAMING:
		return stuck_ms < STALL_MS ? STREAM_RUNNING : STREAM_STUCK;
	case PIPEWIRE_PAUSED:
		return stuck_ms < STREAM_START_MS ? STREAM_STARTING : STREAM_STUCK;
	default:
		return STREAM_ABSENT;
	}
}

#endif
