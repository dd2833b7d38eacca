// Keeps a script's time in the daemon's frames. A manual clock is moved to keep up. On a running
// one, commands are sent a little early with their frame, so that the gaps between them are exact.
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
// Waits until a command for the cursor should be sent, and gives its `at`, where 0 is now.
// If the script has fallen behind, the cursor moves on.
bool timeline_schedule(struct timeline *timeline, int64_t *at, struct fault *fault);
// Waits until the clock reaches the cursor. Both return early when the timeline is over.
bool timeline_catch_up(struct timeline *timeline, struct fault *fault);
// Moves the cursor on, and catches up with it.
bool timeline_pass(struct timeline *timeline, double frames, struct fault *fault);
// True at the limit, or once the user has interrupted.
bool timeline_is_over(const struct timeline *timeline);

#endif
