// One channel's gains into the planes that it reaches, gliding in a straight line to their goals.
#ifndef FFSND_LANE_H
#define FFSND_LANE_H

#include "dsp/mix.h"
#include "mixer/row.h"

struct lane {
	unsigned count;
	plane_set used;
	uint8_t planes[PLANE_COUNT];
	float goals[PLANE_COUNT];
	struct mix_gain gains[PLANE_COUNT]; // over the present block
};

static inline void lane_clear(struct lane *lane) {
	lane->count = lane->used = 0;
}

static inline float glide_toward(float value, float goal, float part) {
	return part == 1 ? goal : value + (goal - value) * part;
}

// On to the next block, which covers that part of the way that is left.
static inline void lane_advance(struct lane *lane, float part) {
	for (unsigned i = 0; i < lane->count; i++) {
		struct mix_gain *gain = &lane->gains[i];
		gain->from = gain->to;
		gain->to = glide_toward(gain->to, lane->goals[i], part);
	}
}

void lane_aim(struct lane *lane, const struct row *row, float *const planes[PLANE_COUNT]);
// Holds the goals from here on, and lets go of planes that have fallen silent.
void lane_settle(struct lane *lane);
// For a sound that starts inside a block: bends the line so that it has `from` at that frame.
void lane_enter_at(struct lane *lane, unsigned first);
// Silences these planes from the next block on, without a glide.
void lane_cut(struct lane *lane, plane_set planes);
// The highest gain into a speaker.
float lane_top_gain(const struct lane *lane);

#endif
