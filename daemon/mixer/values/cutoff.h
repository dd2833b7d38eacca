// The cutoffs of a low-pass and a high-pass filter, in Hz, and their ramps. 0 is off.
#ifndef FFSND_CUTOFF_H
#define FFSND_CUTOFF_H

#include <math.h>

#include "mixer/values/ramp.h"

enum filter_pass {
	LOWPASS,
	HIGHPASS,
	FILTER_PASSES,
};

struct cutoffs {
	float hz[FILTER_PASSES];
};

// As ramp_at(), but evenly in octaves. Off counts as the end of the audible range.
static inline float cutoff_at(const struct ramp *ramp, enum filter_pass pass, uint64_t frame) {
	if (frame >= ramp->end || frame <= ramp->start || ramp->from == ramp->to) {
		return ramp_at(ramp, frame);
	}
	float open = pass == LOWPASS ? LOWPASS_OPEN_HZ : HIGHPASS_OPEN_HZ;
	struct ramp octaves = {ramp->start, ramp->end, log2f(ramp->from > 0 ? ramp->from : open),
			       log2f(ramp->to > 0 ? ramp->to : open)};
	return exp2f(ramp_at(&octaves, frame));
}

#endif
