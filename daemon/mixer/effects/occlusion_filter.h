// A voice's occlusion and obstruction: a second-order low-pass, tuned to lose a given level at 5
// kHz. It is part of every voice and runs before panning, so it is not a struct effect.
#ifndef FFSND_OCCLUSION_FILTER_H
#define FFSND_OCCLUSION_FILTER_H

#include "dsp/svf.h"
#include "mixer/values/params.h"

// Off while `loss` is 0, and then nothing else in it holds a value.
struct occlusion_filter {
	float loss; // dB
	float tuning, last_tuning;
	bool fading_in, fading_out; // this block crossfades from or to the dry sound
	struct svf_state states[CHANNELS_MAX];
};

static inline void occlusion_filter_reset(struct occlusion_filter *filter) {
	filter->loss = 0;
	filter->fading_out = false;
}

static inline bool occlusion_filter_is_on(const struct occlusion_filter *filter) {
	return filter->loss > 0 || filter->fading_out;
}

// Call it before each block. With `at_once` the filter is not faded in.
void occlusion_filter_tune(struct occlusion_filter *filter, float loss, unsigned rate,
			   bool at_once);
// Gives `output`, or `input` when the filter is off.
const float *occlusion_filter_run(struct occlusion_filter *filter, unsigned channel,
				  const float input[MIX_BLOCK], float output[MIX_BLOCK]);

#endif
