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
	filter->engaging = starts && !at_once;
	filter->releasing = loss == 0 && filter->loss > 0;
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

// A state-variable filter with trapezoidal integrators, which stays calm while it is retuned.
const float *occlusion_filter_run(struct occlusion_filter *filter, unsigned channel,
				  const float input[MIX_BLOCK], float output[MIX_BLOCK]) {
	if (!occlusion_filter_is_on(filter)) {
		return input;
	}
	// The filter's delay goes by 1 / tuning. Moving that evenly keeps the wave from lurching.
	float delay = 1 / filter->last_tuning, growth = (1 / filter->tuning - delay) / MIX_BLOCK;
	float tunings[MIX_BLOCK], keeps[MIX_BLOCK];
	for (int i = 0; i < MIX_BLOCK; i++) {
		tunings[i] = 1 / (delay + growth * (float)i);
		keeps[i] = 1 / (1 + tunings[i] * (tunings[i] + (float)M_SQRT2));
	}
	float band = filter->states[channel].band;
	float low = filter->engaging ? input[0] : filter->states[channel].low;
	for (unsigned i = 0; i < MIX_BLOCK; i++) {
		float tuning = tunings[i];
		float slope = keeps[i] * band + keeps[i] * tuning * (input[i] - low);
		output[i] = low + tuning * slope;
		band = 2 * slope - band;
		low += 2 * tuning * slope;
	}
	filter->states[channel].band = band;
	filter->states[channel].low = low;

	for (unsigned i = 0; (filter->engaging || filter->releasing) && i < MIX_BLOCK; i++) {
		float plain = (float)(filter->engaging ? MIX_BLOCK - i : i) / MIX_BLOCK;
		output[i] += (input[i] - output[i]) * plain;
	}
	return output;
}
