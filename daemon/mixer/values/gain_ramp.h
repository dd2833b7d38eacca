// One channel's gains into the planes that it reaches, each ramping linearly to its goal.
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

static inline float lerp_to_goal(float value, float goal, float part) {
	return part == 1 ? goal : value + (goal - value) * part;
}

// Moves on to the next block, which covers `part` of the remaining distance to the goals.
static inline void gain_ramp_advance(struct gain_ramp *ramp, float part) {
	for (unsigned i = 0; i < ramp->count; i++) {
		struct mix_gain *gain = &ramp->gains[i];
		gain->from = gain->to;
		gain->to = lerp_to_goal(gain->to, ramp->goals[i], part);
	}
}

// A fast path for a channel that already reaches just the planes that `gains` uses, which alone
// need have a value. False if it does not.
static inline bool gain_ramp_update_goals(struct gain_ramp *ramp,
					  const struct channel_gains *gains) {
	if (ramp->used != gains->used) {
		return false;
	}
	for (unsigned i = 0; i < ramp->count; i++) {
		ramp->goals[i] = gains->gains[ramp->planes[i]];
	}
	return true;
}

void gain_ramp_set_goals(struct gain_ramp *ramp, const struct channel_gains *gains,
			 float *const planes[PLANE_COUNT]);
// Keeps the gains, but mixes into another set of planes from now on.
void gain_ramp_retarget(struct gain_ramp *ramp, float *const planes[PLANE_COUNT]);
void gain_ramp_drop(struct gain_ramp *ramp, unsigned index);

// Holds the goals from here on, and drops the planes whose gain is 0.
static inline void gain_ramp_settle(struct gain_ramp *ramp) {
	for (unsigned i = ramp->count; i-- > 0;) {
		ramp->gains[i].from = ramp->gains[i].to = ramp->goals[i];
		if (ramp->goals[i] == 0) {
			gain_ramp_drop(ramp, i);
		}
	}
}

// For a sound that starts inside a block: steepens the ramp so that it has `from` on that frame.
void gain_ramp_enter_at(struct gain_ramp *ramp, unsigned first);
// Silences these planes from the next block on, without a ramp.
void gain_ramp_cut(struct gain_ramp *ramp, plane_set planes);
// The highest gain into a speaker.
float gain_ramp_top_gain(const struct gain_ramp *ramp);

#endif
