#include "music/stem_renderer.h"

#include <math.h>

#define PUBLISH_MS 20 // so that a thread that has fallen behind is heard again soon
#define TAIL_CHECK_MS 10
#define RING_SLACK_MS 20 // the mixer's positions in two stems differ by rounding

static uint64_t frames_in_ms(unsigned rate, unsigned ms) {
	return (uint64_t)rate * ms / 1000;
}

size_t stem_renderer_ring_frames(unsigned rate) {
	return frames_in_ms(rate, TRACK_AHEAD_MS + RING_SLACK_MS);
}

double stem_renderer_length(const struct stem_renderer *renderer) {
	double length = 0;
	for (unsigned i = 0; i < renderer->track->stem_count; i++) {
		length = fmax(length, renderer->stems[i]->form->length);
	}
	return length;
}

static unsigned first_rate(const struct stem_renderer *renderer) {
	return renderer->stems[0]->rate;
}

static double stem_frame(const struct stem_renderer *renderer, const struct stem *stem,
			 double frame) {
	unsigned rate = first_rate(renderer);
	return stem->rate == rate ? frame : frame * stem->rate / rate;
}

static bool render_until(struct stem_renderer *renderer, double frame, struct fault *fault) {
	if (frame <= renderer->now) {
		return true;
	}
	renderer->now = frame;
	for (unsigned i = 0; i < renderer->track->stem_count; i++) {
		struct stem *stem = renderer->stems[i];
		if (!stem->class->render(stem, stem_frame(renderer, stem, frame), fault)) {
			return false;
		}
	}
	return true;
}

static void publish(struct stem_renderer *renderer) {
	for (unsigned i = 0; i < renderer->track->stem_count; i++) {
		struct frame_ring *ring = renderer->stems[i]->ring;
		frame_ring_publish(ring, frame_ring_stored(ring),
				   renderer->state == RENDERER_ENDED);
	}
}

static void check_tails(struct stem_renderer *renderer) {
	renderer->state = RENDERER_ENDED;
	renderer->tail_check =
		renderer->now + (double)frames_in_ms(first_rate(renderer), TAIL_CHECK_MS);
	for (unsigned i = 0; i < renderer->track->stem_count; i++) {
		const struct stem *stem = renderer->stems[i];
		if (stem->class->has_tail && stem->class->has_tail(stem)) {
			renderer->state = RENDERER_TAIL;
		}
	}
}

static void apply_step(struct stem_renderer *renderer, struct timeline_step step) {
	bool ends = step.has_cue && step.cue.kind == CUE_END;
	for (unsigned i = 0; i < renderer->track->stem_count; i++) {
		struct stem *stem = renderer->stems[i];
		double frame = stem_frame(renderer, stem, renderer->now);
		if (step.jumps) {
			stem->class->jump(stem, &step.jump, frame);
		}
		if (ends && stem->class->finish) {
			stem->class->finish(stem, frame);
		}
	}
	if (step.has_cue) {
		cue_writer_put(&renderer->cues, &step.cue);
	}
	if (ends) {
		check_tails(renderer);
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

static void apply_request(struct stem_renderer *renderer, struct request request) {
	atomic_fetch_add(&renderer->track->requests_read, 1);
	if (renderer->state != RENDERER_PLAYING) {
		return;
	}
	if (request.kind == REQUEST_LOOP) {
		renderer->timeline.plan.mode = request.value ? LOOP_ON : LOOP_OFF;
	} else {
		apply_step(renderer, timeline_branch(&renderer->timeline, (unsigned)request.value,
						     renderer->now));
	}
}

// A module is scanned while it plays, and a chip's song may turn out to be over.
static void follow_forms(struct stem_renderer *renderer) {
	const struct score *full_form = renderer->stems[0]->full_form;
	if (full_form && full_form != renderer->timeline.plan.score) {
		timeline_replace_score(&renderer->timeline, full_form, renderer->now);
	}
	renderer->timeline.plan.length = stem_renderer_length(renderer);
}

// Renders up to the next thing that happens, and does it. Nothing happens on `limit` itself,
// because a request for that frame may still come, and requests go first.
static bool render_step(struct stem_renderer *renderer, double limit, struct fault *fault) {
	bool playing = renderer->state == RENDERER_PLAYING;
	follow_forms(renderer);
	double due = playing ? timeline_due(&renderer->timeline) : renderer->tail_check;
	struct request request;
	bool requested = peek_request(renderer->track, &request) && (double)request.frame <= due;
	if (requested) {
		due = (double)request.frame;
	}

	if (!render_until(renderer, fmin(due, limit), fault)) {
		return false;
	}
	if (due >= limit) {
		return true;
	}
	if (requested) {
		apply_request(renderer, request);
	} else if (playing) {
		apply_step(renderer, timeline_take(&renderer->timeline, renderer->now));
	} else {
		check_tails(renderer);
	}
	return true;
}

// The mixer dates its requests by the first stem's ring, so this is read before any request is.
static double find_horizon(const struct stem_renderer *renderer, unsigned ahead_ms) {
	unsigned rate = first_rate(renderer);
	uint64_t consumed = frame_ring_consumed(renderer->stems[0]->ring);
	double horizon = (double)(consumed + frames_in_ms(rate, ahead_ms));
	for (unsigned i = 1; i < renderer->track->stem_count; i++) {
		const struct stem *stem = renderer->stems[i];
		uint64_t room = frame_ring_stored(stem->ring) + frame_ring_space(stem->ring);
		horizon = fmin(horizon, floor((double)room * rate / stem->rate));
	}
	return horizon;
}

void stem_renderer_fail(struct stem_renderer *renderer) {
	atomic_store(&renderer->track->failed, true);
	renderer->state = RENDERER_ENDED;
	publish(renderer);
}

bool stem_renderer_fill(struct stem_renderer *renderer, unsigned ahead_ms,
			bool (*should_stop)(void *), void *context, struct fault *fault) {
	double horizon = find_horizon(renderer, ahead_ms);
	double slice = (double)frames_in_ms(first_rate(renderer), PUBLISH_MS);
	bool ok = true;
	while (renderer->state != RENDERER_ENDED && renderer->now < horizon) {
		double limit = fmin(renderer->now + slice, horizon);
		while (ok && renderer->state != RENDERER_ENDED && renderer->now < limit) {
			ok = render_step(renderer, limit, fault);
		}
		if (!ok) {
			stem_renderer_fail(renderer);
			break;
		}
		publish(renderer);
		if (should_stop(context)) {
			break;
		}
	}
	return ok;
}

void stem_renderer_begin(struct stem_renderer *renderer, const struct timeline_plan *plan) {
	renderer->cues = (struct cue_writer){.track = renderer->track, .rate = plan->rate};
	struct timeline_step start = timeline_begin(&renderer->timeline, plan);
	atomic_store(&renderer->track->left_at_ms, start.cue.position_ms);
	apply_step(renderer, start);
}
