// Occlusion and obstruction: a second-order low-pass, tuned to lose a given level at 5 kHz.
#ifndef FFSND_OCCLUSION_FILTER_H
#define FFSND_OCCLUSION_FILTER_H

#include "base/speakers.h"
#include "mixer/values/params.h"

// Off while `loss` is 0, and then nothing else in it holds a value.
struct muffle {
	float loss; // dB
	float tuning, last_tuning;
	bool engaging, releasing; // this block crosses from or to the plain sound
	struct {
		float band, low;
	} states[CHANNELS_MAX];
};

static inline void muffle_reset(struct muffle *muffle) {
	muffle->loss = 0;
	muffle->releasing = false;
}

static inline bool muffle_is_on(const struct muffle *muffle) {
	return muffle->loss > 0 || muffle->releasing;
}

// Before each block. With `at_once` the filter is not faded in.
void muffle_tune(struct muffle *muffle, float loss, unsigned rate, bool at_once);
// Gives `output`, or `input` when the filter is off.
const float *muffle_run(struct muffle *muffle, unsigned channel, const float input[MIX_BLOCK],
			float output[MIX_BLOCK]);

#endif
