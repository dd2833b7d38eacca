#include "mixer/effects/occlusion_filter.h"

#include <math.h>
#include <string.h>

#define REFERENCE_HZ 5000.0
#define REFERENCE_MAX 0.4 // of the rate
#define LOSS_MIN 0.01F    // dB; less would put the filter's poles on the Nyquist frequency

void occlusion_filter_tune(struct occlusion_filter *filter, float loss, unsigned rate,
			   bool at_once) {
	loss = loss < LOSS_MIN ? 0 : loss;
	bool starts = loss > 0 && filter->loss == 0;
	filter->fading_in = starts && !at_once;
	filter->fading_out = loss == 0 && filter->loss > 0;
	filter->last_tuning = filter->tuning;
	if (loss > 0 && loss != filter->loss) {
		// A Butterworth filter passes 1 / (1 + (f / cutoff)^4) of the power.
		double reference = tan(M_PI * fmin(REFERENCE_HZ / rate, REFERENCE_MAX));
		filter->tuning = reference / sqrt(sqrt(pow(10, loss / 10) - 1));
	}
	if (starts) {
		memset(filter->states, 0, sizeof(filter->states));
		filter->last_tuning = filter->tuning;
	}
	filter->loss = loss;
}

const float *occlusion_filter_run(struct occlusion_filter *filter, unsigned channel,
				  const float input[MIX_BLOCK], float output[MIX_BLOCK]) {
	if (!occlusion_filter_is_on(filter)) {
		return input;
	}
	struct svf_sweep sweep;
	svf_sweep(&sweep, filter->last_tuning, filter->tuning);
	struct svf_state state = filter->states[channel];
	state.low = filter->fading_in ? input[0] : state.low;
	for (unsigned i = 0; i < MIX_BLOCK; i++) {
		output[i] = svf_step(&state, &sweep, i, input[i]).low;
	}
	filter->states[channel] = state;

	for (unsigned i = 0; (filter->fading_in || filter->fading_out) && i < MIX_BLOCK; i++) {
		float dry = (float)(filter->fading_in ? MIX_BLOCK - i : i) / MIX_BLOCK;
		output[i] += (input[i] - output[i]) * dry;
	}
	return output;
}
