// Tracks a script's position in the daemon's frames. A manual clock is advanced to match. On a
// real-time clock, commands are sent a little early with their frame, so that the gaps between them
// are exact.
#ifndef FFSNDCTL_TIMELINE_H
#define FFSNDCTL_TIMELINE_H

#include "ffsndctl/support/progress.h"
#include "ffsndctl/support/session.h"

struct timeline {
	struct session *session;
	double frames_per_ms;
	bool manual;
	double position; // the frame that the script has reached
	int64_t clock;   // as last seen

	// For a render.
	int64_t limit;             // a manual clock goes no further
	struct progress *progress; // or NULL
	double expected_ms;
};

bool timeline_open(struct timeline *timeline, struct session *session, struct fault *fault);
// Waits until a command for the position should be sent, and gives its `at`, where 0 is now.
// If the script has fallen behind, the position moves forward.
bool timeline_schedule(struct timeline *timeline, int64_t *at, struct fault *fault);
// Waits until the clock reaches the position. Both return early when the timeline is over.
bool timeline_catch_up(struct timeline *timeline, struct fault *fault);
// Advances the position, and waits until the clock reaches it.
bool timeline_pass(struct timeline *timeline, double frames, struct fault *fault);
// True at the limit, or once the user has interrupted.
bool timeline_is_over(const struct timeline *timeline);

#endif
