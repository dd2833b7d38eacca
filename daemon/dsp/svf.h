// A second-order Butterworth filter in state-variable form, with trapezoidal integrators. Unlike a
// direct-form biquad, it can be retuned on every sample and stays precise at low cutoffs.
#ifndef FFSND_SVF_H
#define FFSND_SVF_H

#include <math.h>

#include "dsp/plane.h"

#define SVF_DAMPING ((float)M_SQRT2)

// One channel's integrators. All zeros is at rest.
struct svf_state {
	float band, low;
};

// Coefficients for each frame of a block. A tuning is tan(pi * cutoff / rate).
struct svf_sweep {
	plane tunings, scales;
};

// The filter's delay is proportional to 1 / tuning. Interpolating that, rather than the tuning,
// avoids a sudden phase shift at one end of a wide sweep.
static inline void svf_sweep(struct svf_sweep *sweep, float from_tuning, float to_tuning) {
	float delay = 1 / from_tuning, growth = (1 / to_tuning - delay) / PLANE_FRAMES;
	for (int i = 0; i < PLANE_FRAMES; i++) {
		float tuning = 1 / (delay + growth * (float)i);
		sweep->tunings[i] = tuning;
		sweep->scales[i] = 1 / (1 + tuning * (tuning + SVF_DAMPING));
	}
}

struct svf_output {
	float low, high;
};

static inline struct svf_output svf_step(struct svf_state *state, const struct svf_sweep *sweep,
					 unsigned frame, float in) {
	float tuning = sweep->tunings[frame], scale = sweep->scales[frame];
	float band = scale * state->band + scale * tuning * (in - state->low);
	float low = state->low + tuning * band;
	state->band = 2 * band - state->band;
	state->low += 2 * tuning * band;
	return (struct svf_output){low, in - SVF_DAMPING * band - low};
}

#endif
