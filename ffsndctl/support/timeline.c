#include "ffsndctl/support/timeline.h"

#include <math.h>
#include <sys/param.h>

#include "ffsndctl/support/interrupt.h"

// Enough for a period of the output and a busy machine's delay in waking us.
#define LEAD_MS 100
// The longest interval between checks of the clock and of Ctrl-C, and redraws of the progress bar.
#define STRIDE_MS 1000

static bool read_clock(struct timeline *timeline, struct fault *fault) {
	struct ffsnd_clock_result clock = {0};
	bool read = session_check(timeline->session,
				  ffsnd_clock_get(timeline->session->ffsnd, &clock), fault);
	timeline->clock = clock.frame;
	return read;
}

bool timeline_open(struct timeline *timeline, struct session *session, struct fault *fault) {
	json_auto_t *status = session_call(session, "status", NULL, fault);
	*timeline = (struct timeline){
		.session = session,
		.frames_per_ms = json_number_at(session->hello, "rate") / 1000,
		.manual = json_true_at(json_object_get(status, "output"), "manual_clock"),
		.position = json_number_at(status, "frame"),
		.clock = json_integer_at(status, "frame"),
		.limit = INT64_MAX,
	};
	return status;
}

bool timeline_is_over(const struct timeline *timeline) {
	return interrupted() || timeline->clock >= timeline->limit;
}

static bool move_clock(struct timeline *timeline, int64_t frames, struct fault *fault) {
	struct session *session = timeline->session;
	if (!timeline->manual) {
		return session_wait(session, (int)ceil((double)frames / timeline->frames_per_ms),
				    fault) &&
		       read_clock(timeline, fault);
	}
	timeline->clock =
		ffsnd_clock_advance(session->ffsnd, MIN(frames, timeline->limit - timeline->clock));
	if (timeline->progress) {
		progress_show(timeline->progress, (double)timeline->clock / timeline->frames_per_ms,
			      timeline->expected_ms);
	}
	return session_check(session, timeline->clock, fault) && session_wait(session, 0, fault);
}

static bool reach(struct timeline *timeline, double frame, struct fault *fault) {
	int64_t goal = llround(frame), stride = llround(STRIDE_MS * timeline->frames_per_ms);
	bool connected = timeline->manual || read_clock(timeline, fault);
	while (connected && timeline->clock < goal && !timeline_is_over(timeline)) {
		connected = move_clock(timeline, MIN(goal - timeline->clock, stride), fault);
	}
	return connected;
}

bool timeline_schedule(struct timeline *timeline, int64_t *at, struct fault *fault) {
	double lead = timeline->manual ? 0 : LEAD_MS * timeline->frames_per_ms;
	if (!reach(timeline, timeline->position - lead, fault)) {
		return false;
	}
	if ((double)timeline->clock > timeline->position - lead / 4 + 0.5) {
		timeline->position = (double)timeline->clock + lead;
	}
	*at = timeline->manual ? 0 : llround(timeline->position);
	return true;
}

bool timeline_catch_up(struct timeline *timeline, struct fault *fault) {
	return reach(timeline, timeline->position, fault);
}

bool timeline_pass(struct timeline *timeline, double frames, struct fault *fault) {
	timeline->position += frames;
	return timeline_catch_up(timeline, fault);
}
