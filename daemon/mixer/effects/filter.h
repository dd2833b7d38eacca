// A low-pass and a high-pass in series, each a second-order Butterworth, for a sound's channels or
// a bus's planes. A section that is off changes no sample.
#ifndef FFSND_FILTER_H
#define FFSND_FILTER_H

#include "dsp/svf.h"
#include "mixer/values/channel_gains.h"
#include "mixer/values/cutoff.h"

struct filter_section {
	float hz;             // the goal
	unsigned blocks_left; // until it is reached
	float wet;            // crossfades from the section's input, at 0, to its output
	float octaves, goal_octaves, tuning;
	plane_set ringing; // the channels whose state holds a value
};

struct filter {
	struct filter_section sections[FILTER_PASSES];
	struct svf_state states[FILTER_PASSES][PLANE_COUNT];
};

// Turns it off, and forgets its tail.
static inline void filter_reset(struct filter *filter) {
	filter->sections[LOWPASS] = filter->sections[HIGHPASS] = (struct filter_section){0};
}

static inline bool filter_is_on(const struct filter *filter) {
	return filter->sections[LOWPASS].wet > 0 || filter->sections[HIGHPASS].wet > 0;
}

// The channels that have a tail above PLANE_SILENCE.
static inline plane_set filter_ringing(const struct filter *filter) {
	return filter->sections[LOWPASS].ringing | filter->sections[HIGHPASS].ringing;
}

// For audio that follows silence: has these cutoffs at once.
void filter_start(struct filter *filter, struct cutoffs cutoffs, unsigned rate);
// Reaches these cutoffs over the next `blocks`, without a click. To follow a ramp, call it before
// each block with the values that lie that far ahead.
void filter_glide(struct filter *filter, struct cutoffs cutoffs, unsigned rate, unsigned blocks);
// Filters a block in place. `channels` must include those that ring.
void filter_run(struct filter *filter, unsigned rate, plane *planes, plane_set channels);

#endif
