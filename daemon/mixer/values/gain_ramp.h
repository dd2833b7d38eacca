// One channel's gains into the planes that it reaches, gliding in a straight line to their goals.
#ifndef FFSND_GAIN_RAMP_H
#define FFSND_GAIN_RAMP_H

#include "dsp/mix.h"
#include "mixer/values/channel_gains.h"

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

// A short cut for a lane that reaches just these two planes already. False if it does not.
static inline bool lane_aim_pair(struct lane *lane, unsigned first, float first_goal,
				 unsigned second, float second_goal) {
	if (lane->used != (PLANE_BIT(first) | PLANE_BIT(second)) || first == second) {
		return false;
	}
	bool swapped = lane->planes[0] != first;
	lane->goals[swapped] = first_goal;
	lane->goals[!swapped] = second_goal;
	return true;
}

void lane_aim(struct lane *lane, const struct row *row, float *const planes[PLANE_COUNT]);
void lane_drop(struct lane *lane, unsigned index);

// Holds the goals from here on, and lets go of planes that have fallen silent.
static inline void lane_settle(struct lane *lane) {
	for (unsigned i = lane->count; i-- > 0;) {
		lane->gains[i].from = lane->gains[i].to = lane->goals[i];
		if (lane->goals[i] == 0) {
			lane_drop(lane, i);
		}
	}
}

// For a sound that starts inside a block: bends the line so that it has `from` at that frame.
void lane_enter_at(struct lane *lane, unsigned first);
// Silences these planes from the next block on, without a glide.
void lane_cut(struct lane *lane, plane_set planes);
// The highest gain into a speaker.
float lane_top_gain(const struct lane *lane);

#endif
