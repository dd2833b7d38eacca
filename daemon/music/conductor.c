#include "music/conductor.h"

#include <math.h>

#define PUBLISH_MS 20 // so that a thread that has fallen behind is heard again soon
#define TAIL_CHECK_MS 10
#define FEED_SLACK_MS 20 // the mixer's places in two stems differ by rounding

static uint64_t frames_in_ms(unsigned rate, unsigned ms) {
	return (uint64_t)rate * ms / 1000;
}

size_t conductor_feed_frames(unsigned rate) {
	return frames_in_ms(rate, TRACK_AHEAD_MS + FEED_SLACK_MS);
}

static unsigned lead_rate(const struct conductor *conductor) {
	return conductor->stems[0]->rate;
}

static double stem_frame(const struct conductor *conductor, const struct stem *stem, double frame) {
	unsigned rate = lead_rate(conductor);
	return stem->rate == rate ? frame : frame * stem->rate / rate;
}

static bool render_until(struct conductor *conductor, double frame, struct fault *fault) {
	if (frame <= conductor->now) {
		return true;
	}
	conductor->now = frame;
	for (unsigned i = 0; i < conductor->track->stem_count; i++) {
		struct stem *stem = conductor->stems[i];
		if (!stem->class->render(stem, stem_frame(conductor, stem, frame), fault)) {
			return false;
		}
	}
	return true;
}

static void publish(struct conductor *conductor) {
	for (unsigned i = 0; i < conductor->track->stem_count; i++) {
		struct frame_ring *ring = conductor->stems[i]->ring;
		frame_ring_publish(ring, frame_ring_stored(ring),
				   conductor->state == CONDUCTOR_ENDED);
	}
}

static void check_tails(struct conductor *conductor) {
	conductor->state = CONDUCTOR_ENDED;
	conductor->tail_check =
		conductor->now + (double)frames_in_ms(lead_rate(conductor), TAIL_CHECK_MS);
	for (unsigned i = 0; i < conductor->track->stem_count; i++) {
		const struct stem *stem = conductor->stems[i];
		if (stem->class->rings && stem->class->rings(stem)) {
			conductor->state = CONDUCTOR_RINGING;
		}
	}
}

static void follow(struct conductor *conductor, struct turn turn) {
	bool ends = turn.has_cue && turn.cue.kind == CUE_END;
	for (unsigned i = 0; i < conductor->track->stem_count; i++) {
		struct stem *stem = conductor->stems[i];
		double frame = stem_frame(conductor, stem, conductor->now);
		if (turn.jumps) {
			stem->class->jump(stem, &turn.jump, frame);
		}
		if (ends && stem->class->finish) {
			stem->class->finish(stem, frame);
		}
	}
	if (turn.has_cue) {
		cues_put(&conductor->cues, &turn.cue);
	}
	if (ends) {
		check_tails(conductor);
	}
}

static bool peek_request(const struct track_buffer *track, struct request *request) {
	unsigned read = atomic_load(&track->requests_read);
	if (read == atomic_load(&track->requests_written)) {
		return false;
	}
	*request = track->requests[read % TRACK_REQUESTS];
	return true;
}

static void obey(struct conductor *conductor, struct request request) {
	atomic_fetch_add(&conductor->track->requests_read, 1);
	if (conductor->state != CONDUCTOR_PLAYING) {
		return;
	}
	if (request.kind == REQUEST_LOOP) {
		conductor->timeline.plan.mode = request.value ? LOOP_ON : LOOP_OFF;
	} else {
		follow(conductor, timeline_branch(&conductor->timeline, (unsigned)request.value,
						  conductor->now));
	}
}

// Renders up to the next thing that happens, and does it. Nothing happens on `limit` itself,
// because a request for that frame may still come, and requests go first.
static bool step(struct conductor *conductor, double limit, struct fault *fault) {
	bool playing = conductor->state == CONDUCTOR_PLAYING;
	double due = playing ? timeline_due(&conductor->timeline) : conductor->tail_check;
	struct request request;
	bool requested = peek_request(conductor->track, &request) && (double)request.frame <= due;
	if (requested) {
		due = (double)request.frame;
	}

	if (!render_until(conductor, fmin(due, limit), fault)) {
		return false;
	}
	if (due >= limit) {
		return true;
	}
	if (requested) {
		obey(conductor, request);
	} else if (playing) {
		follow(conductor, timeline_take(&conductor->timeline, conductor->now));
	} else {
		check_tails(conductor);
	}
	return true;
}

// The mixer dates its requests by the first feed, so this is read before any request is.
static double find_horizon(const struct conductor *conductor, unsigned ahead_ms) {
	unsigned rate = lead_rate(conductor);
	uint64_t consumed = frame_ring_consumed(conductor->stems[0]->ring);
	double horizon = (double)(consumed + frames_in_ms(rate, ahead_ms));
	for (unsigned i = 1; i < conductor->track->stem_count; i++) {
		const struct stem *stem = conductor->stems[i];
		uint64_t room = frame_ring_stored(stem->ring) + frame_ring_space(stem->ring);
		horizon = fmin(horizon, floor((double)room * rate / stem->rate));
	}
	return horizon;
}

bool conductor_fill(struct conductor *conductor, unsigned ahead_ms, struct fault *fault) {
	double horizon = find_horizon(conductor, ahead_ms);
	double piece = (double)frames_in_ms(lead_rate(conductor), PUBLISH_MS);
	bool ok = true;
	while (conductor->state != CONDUCTOR_ENDED && conductor->now < horizon) {
		double limit = fmin(conductor->now + piece, horizon);
		while (ok && conductor->state != CONDUCTOR_ENDED && conductor->now < limit) {
			ok = step(conductor, limit, fault);
		}
		if (!ok) {
			atomic_store(&conductor->track->failed, true);
			conductor->state = CONDUCTOR_ENDED;
		}
		publish(conductor);
	}
	return ok;
}

void conductor_begin(struct conductor *conductor, const struct timeline_plan *plan) {
	conductor->cues = (struct cues){.track = conductor->track, .rate = plan->rate};
	struct turn start = timeline_begin(&conductor->timeline, plan);
	atomic_store(&conductor->track->left_at_ms, start.cue.position_ms);
	follow(conductor, start);
}
