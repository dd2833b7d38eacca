#include "scoring.h"

#include <math.h>
#include <stdlib.h>

#include "formats/score/score_file.h"
#include "music/midi_state.h"
#include "music/timeline.h"

#define RATE 48000
#define STEPS 2000

static void require(bool promise) {
	if (!promise) {
		abort();
	}
}

static void check_events(const struct score *score) {
	static struct midi_state midi;
	midi_state_init(&midi, score);
	double time = 0;
	for (size_t i = 0; i < score->event_count; i++) {
		const struct score_event *event = &score->events[i];
		require(event->time >= time && event->time <= score->length);
		require(event->length >= 0 && isfinite(event->length));
		require(event->channel < score->channel_count);
		require(event->data[0] <= MIDI_MAX && event->data[1] <= MIDI_MAX);
		if (event->kind == SCORE_LOOP_END) {
			require(event->value < i && score->events[event->value].time < event->time);
		}
		midi_state_apply(&midi, score, event);
		time = event->time;
	}
}

static void follow(const struct score *score, enum loop_mode mode, double offset) {
	struct timeline timeline;
	struct timeline_plan plan = {.score = score,
				     .rate = RATE,
				     .length = score->length,
				     .mode = mode,
				     .offset = offset};
	struct timeline_step step = timeline_begin(&timeline, &plan);
	double frame = 0;
	for (unsigned i = 0; i < STEPS && !(step.has_cue && step.cue.kind == CUE_END); i++) {
		require(!step.jumps ||
			(isfinite(step.jump.time) && step.jump.to <= score->event_count));
		frame = fmax(frame, timeline_due(&timeline));
		require(isfinite(frame));
		step = i % 64 == 63 ? timeline_branch(&timeline, 1, frame)
				    : timeline_take(&timeline, frame);
	}
}

void try_score(const uint8_t *data, size_t size) {
	struct budget budget = {.limit = 64 << 20};
	for (unsigned sequence = 0; sequence < 2; sequence++) {
		struct score score;
		struct fault fault;
		struct score_options options = {.sequence = sequence, .mt32 = size % 2};
		if (score_parse(&score, data, size, options, &budget, &fault)) {
			check_events(&score);
			follow(&score, LOOP_ON, 0);
			follow(&score, LOOP_ON, 1000);
			follow(&score, LOOP_OFF, 0.3);
			score_free(&score);
		}
		require(budget.used == 0);
	}
}
