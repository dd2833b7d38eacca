// One channel's gains into the planes that it reaches, gliding in a straight line to their goals.
#ifndef FFSND_GAIN_RAMP_H
#define FFSND_GAIN_RAMP_H

#include "dsp/mix.h"
#include "mixer/values/channel_gains.h"

struct gain_ramp {
	unsigned count;
	plane_set used;
	uint8_t planes[PLANE_COUNT];
	float goals[PLANE_COUNT];
	struct mix_gain gains[PLANE_COUNT]; // over the present block
};

static inline void gain_ramp_clear(struct gain_ramp *ramp) {
	ramp->count = ramp->used = 0;
}

static inline float glide_toward(float value, float goal, float part) {
	return part == 1 ? goal : value + (goal - value) * part;
}

// On to the next block, which covers that part of the way that is left.
static inline void gain_ramp_advance(struct gain_ramp *ramp, float part) {
	for (unsigned i = 0; i < ramp->count; i++) {
		struct mix_gain *gain = &ramp->gains[i];
		gain->from = gain->to;
		gain->to = glide_toward(gain->to, ramp->goals[i], part);
	}
}

// A short cut for a lane that reaches just these two planes already. False if it does not.
static inline bool gain_ramp_set_pair(struct gain_ramp *ramp, unsigned first, float first_goal,
				      unsigned second, float second_goal) {
	if (ramp->used != (PLANE_BIT(first) | PLANE_BIT(second)) || first == second) {
		return false;
	}
	bool swapped = ramp->planes[0] != first;
	ramp->goals[swapped] = first_goal;
	ramp->goals[!swapped] = second_goal;
	return true;
}

void gain_ramp_set_goals(struct gain_ramp *ramp, const struct channel_gains *gains,
			 float *const planes[PLANE_COUNT]);
// Keeps the gains, but mixes into another set of planes from now on.
void gain_ramp_retarget(struct gain_ramp *ramp, float *const planes[PLANE_COUNT]);
void gain_ramp_drop(struct gain_ramp *ramp, unsigned index);

// Holds the goals from here on, and lets go of planes that have fallen silent.
static inline void gain_ramp_settle(struct gain_ramp *ramp) {
	for (unsigned i = ramp->count; i-- > 0;) {
		ramp->gains[i].from = ramp->gains[i].to = ramp->goals[i];
		if (ramp->goals[i] == 0) {
			gain_ramp_drop(ramp, i);
		}
	}
}

// For a sound that starts inside a block: bends the line so that it has `from` at that frame.
void gain_ramp_enter_at(struct gain_ramp *ramp, unsigned first);
// Silences these planes from the next block on, without a glide.
void gain_ramp_cut(struct gain_ramp *ramp, plane_set planes);
// The highest gain into a speaker.
float gain_ramp_top_gain(const struct gain_ramp *ramp);

#endif
