#include "music/timeline.h"

#include <math.h>

// Exact for a time that was made from a whole number of frames.
static double frames_in(const struct timeline *timeline, double time) {
	double frames = time * timeline->plan.rate;
	return fabs(frames - round(frames)) < FRAME_TOLERANCE ? round(frames) : frames;
}

static double frame_of(const struct timeline *timeline, double time) {
	return frames_in(timeline, time) + timeline->shift;
}

static struct score_beat beat_at(const struct timeline *timeline, uint64_t index) {
	const struct timeline_plan *plan = &timeline->plan;
	if (plan->bpm > 0) {
		return (struct score_beat){
			.time = (double)index * 60 / plan->bpm,
			.bar = (unsigned)(index / plan->beats_per_bar),
			.beat = (unsigned)(index % plan->beats_per_bar),
		};
	}
	if (index < plan->score->beat_count) {
		return plan->score->beats[index];
	}
	return (struct score_beat){.time = INFINITY};
}

static uint64_t first_beat_from(const struct timeline *timeline, double time) {
	if (timeline->plan.bpm > 0) {
		return (uint64_t)ceil(fmax(time, 0) * timeline->plan.bpm / 60);
	}
	uint64_t index = 0;
	for (uint64_t high = timeline->plan.score->beat_count; index < high;) {
		uint64_t middle = (index + high) / 2;
		if (beat_at(timeline, middle).time < time) {
			index = middle + 1;
		} else {
			high = middle;
		}
	}
	return index;
}

static void find_flow_from(struct timeline *timeline, size_t index) {
	const struct score *score = timeline->plan.score;
	while ((index = score_skip_plain(score, index)) < score->event_count &&
	       !score_is_flow(&score->events[index])) {
		index++;
	}
	timeline->next_flow = index;
}

// NULL when only the end is left.
static const struct score_event *next_flow(const struct timeline *timeline) {
	const struct score *score = timeline->plan.score;
	return timeline->next_flow < score->event_count ? &score->events[timeline->next_flow]
							: NULL;
}

static double next_flow_time(const struct timeline *timeline) {
	const struct score_event *flow = next_flow(timeline);
	return flow ? flow->time : timeline->plan.length;
}

// A beat on a seam belongs to what follows the seam.
static bool beat_is_next(const struct timeline *timeline) {
	const struct score_event *flow = next_flow(timeline);
	double margin = !flow || flow->kind == SCORE_LOOP_END
				? SEAM_TOLERANCE_SECONDS
				: FRAME_TOLERANCE / timeline->plan.rate;
	return beat_at(timeline, timeline->next_beat).time < next_flow_time(timeline) - margin;
}

static void open_loop(struct timeline *timeline, size_t start) {
	timeline->loops[timeline->depth++] = (struct open_loop){.start = start, .passes = 1};
}

// Opens the loops that playing from the top would have open on reaching the event `index`.
static void open_loops_around(struct timeline *timeline, size_t index) {
	timeline->depth = 0;
	for (size_t i = 0; (i = score_skip_plain(timeline->plan.score, i)) < index; i++) {
		enum score_kind kind = timeline->plan.score->events[i].kind;
		if (kind == SCORE_LOOP_START) {
			open_loop(timeline, i);
		} else if (kind == SCORE_LOOP_END) {
			timeline->depth--;
		}
	}
}

static struct timeline_step step_with_cue(enum cue_kind kind, double frame, double time) {
	return (struct timeline_step){
		.has_cue = true,
		.cue = {.kind = kind, .frame = frame, .position_ms = time * 1000},
	};
}

static struct timeline_step take_jump(struct timeline *timeline, struct jump jump, double frame) {
	timeline->shift = frame - frames_in(timeline, jump.time);
	timeline->next_beat = first_beat_from(timeline, jump.time - SEAM_TOLERANCE_SECONDS);
	find_flow_from(timeline, jump.to);

	bool loops = jump.kind == JUMP_LOOP || jump.kind == JUMP_REPEAT;
	struct timeline_step step =
		step_with_cue(loops ? CUE_LOOPED : CUE_POSITION, frame, jump.time);
	step.jumps = true;
	step.jump = jump;
	step.cue.passes_left = timeline->passes_left;
	return step;
}

// The last of the counted passes plays as if looping were off.
static enum loop_mode mode_now(const struct timeline *timeline) {
	return timeline->passes_left == 1 ? LOOP_OFF : timeline->plan.mode;
}

static bool is_endless(const struct timeline *timeline, const struct score_event *loop_end) {
	const struct score *score = timeline->plan.score;
	if (mode_now(timeline) == LOOP_ON && loop_end == score->main_loop) {
		return true;
	}
	return mode_now(timeline) != LOOP_OFF && score->events[loop_end->value].value == 0;
}

static bool repeats_at_end(const struct timeline *timeline) {
	return mode_now(timeline) == LOOP_ON && !timeline->plan.score->plays_once;
}

bool timeline_never_ends(const struct score *score, enum loop_mode mode) {
	const struct timeline timeline = {.plan = {.score = score, .mode = mode}};
	bool endless = repeats_at_end(&timeline);
	for (size_t i = 0; (i = score_skip_plain(score, i)) < score->event_count && !endless; i++) {
		const struct score_event *event = &score->events[i];
		endless = event->kind == SCORE_LOOP_END && is_endless(&timeline, event);
	}
	return endless;
}

// An offset past the end of what repeats lands where playing would have got to, and so uses up
// counted passes.
static double fold_offset(struct timeline *timeline) {
	const struct timeline_plan *plan = &timeline->plan;
	const struct score *score = plan->score;
	double offset =
		plan->offset > 0 ? round(plan->offset * plan->rate) / plan->rate : score->start;
	double start = score->start;
	double end = plan->length;
	if (score->main_loop && is_endless(timeline, score->main_loop)) {
		start = score->events[score->main_loop->value].time;
		end = score->main_loop->time;
	} else if (!repeats_at_end(timeline)) {
		return fmin(offset, end);
	}
	double first = frames_in(timeline, start);
	double last = frames_in(timeline, end);
	double frames = frames_in(timeline, offset);
	if (frames < last) {
		return offset;
	}
	if (timeline->passes_left) {
		double skipped =
			fmin(floor((frames - first) / (last - first)), timeline->passes_left - 1);
		timeline->passes_left -= (unsigned)skipped;
		return fmin((frames - skipped * (last - first)) / plan->rate, plan->length);
	}
	return start + fmod(frames - first, last - first) / plan->rate;
}

struct timeline_step timeline_begin(struct timeline *timeline, const struct timeline_plan *plan) {
	*timeline = (struct timeline){.plan = *plan, .passes_left = plan->passes};
	double time = fold_offset(timeline);
	size_t index = score_find(plan->score, time - 0.5 / plan->rate);
	open_loops_around(timeline, index);
	return take_jump(timeline, (struct jump){.kind = JUMP_START, .time = time, .to = index}, 0);
}

double timeline_due(const struct timeline *timeline) {
	return frame_of(timeline, beat_is_next(timeline)
					  ? beat_at(timeline, timeline->next_beat).time
					  : next_flow_time(timeline));
}

static struct timeline_step take_beat(struct timeline *timeline, double frame) {
	struct score_beat beat = beat_at(timeline, timeline->next_beat++);
	double time = (frame - timeline->shift) / timeline->plan.rate;
	struct timeline_step step = step_with_cue(CUE_BEAT, frame, time);
	step.cue.bar = beat.bar;
	step.cue.beat = beat.beat;
	return step;
}

static struct timeline_step take_end(struct timeline *timeline, double frame) {
	const struct score *score = timeline->plan.score;
	if (!repeats_at_end(timeline)) {
		return step_with_cue(CUE_END, frame, timeline->plan.length);
	}

	struct jump jump = {.kind = JUMP_REPEAT, .from = score->event_count, .time = score->start};
	if (score->main_loop) { // looping was turned on after the loop had been left
		jump.time = score->events[score->main_loop->value].time;
		jump.to = score->main_loop->value;
	} else {
		jump.to = score_find(score, score->start);
	}
	open_loops_around(timeline, jump.to);
	timeline->passes_left -= timeline->passes_left > 0;
	return take_jump(timeline, jump, frame);
}

static struct timeline_step take_loop_end(struct timeline *timeline, const struct score_event *end,
					  double frame) {
	const struct score *score = timeline->plan.score;
	if (timeline->depth == 0) { // a branch came into the loop
		return (struct timeline_step){0};
	}
	struct open_loop *loop = &timeline->loops[timeline->depth - 1];
	const struct score_event *start = &score->events[loop->start];
	if (loop->passes >= start->value && !is_endless(timeline, end)) {
		timeline->depth--;
		return (struct timeline_step){0};
	}
	if (loop->passes < start->value) {
		loop->passes++;
	} else {
		timeline->passes_left -= timeline->passes_left > 0;
	}
	struct jump jump = {
		.kind = JUMP_LOOP,
		.time = start->time,
		.from = (size_t)(end - score->events),
		.to = loop->start + 1,
	};
	return take_jump(timeline, jump, frame);
}

struct timeline_step timeline_take(struct timeline *timeline, double frame) {
	if (beat_is_next(timeline)) {
		return take_beat(timeline, frame);
	}
	const struct score_event *flow = next_flow(timeline);
	if (!flow) {
		return take_end(timeline, frame);
	}

	size_t index = timeline->next_flow;
	find_flow_from(timeline, index + 1);
	struct timeline_step marker = step_with_cue(CUE_MARKER, frame, flow->time);
	switch (flow->kind) {
	case SCORE_LOOP_START:
		open_loop(timeline, index);
		return (struct timeline_step){0};
	case SCORE_LOOP_END:
		return take_loop_end(timeline, flow, frame);
	case SCORE_MARKER:
		marker.cue.text = (const char *)timeline->plan.score->blobs + flow->blob;
		return marker;
	case SCORE_CALLBACK:
		marker.cue.value = (int)flow->value;
		return marker;
	default:
		return (struct timeline_step){0};
	}
}

void timeline_replace_score(struct timeline *timeline, const struct score *score, double frame) {
	timeline->plan.score = score;
	size_t index = score_find(score, (frame - timeline->shift) / timeline->plan.rate);
	open_loops_around(timeline, index);
	find_flow_from(timeline, index);
}

const struct score_event *timeline_find_branch(const struct score *score, unsigned branch) {
	for (size_t i = 0; (i = score_skip_plain(score, i)) < score->event_count; i++) {
		if (score->events[i].kind == SCORE_BRANCH && score->events[i].value == branch) {
			return &score->events[i];
		}
	}
	return NULL;
}

struct timeline_step timeline_branch(struct timeline *timeline, unsigned branch, double frame) {
	const struct score_event *target = timeline_find_branch(timeline->plan.score, branch);
	if (!target) {
		return (struct timeline_step){0};
	}
	timeline->depth = 0;
	struct jump jump = {
		.kind = JUMP_BRANCH,
		.time = target->time,
		.to = (size_t)(target - timeline->plan.score->events),
	};
	return take_jump(timeline, jump, frame);
}
