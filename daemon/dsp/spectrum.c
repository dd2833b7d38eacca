#include "dsp/spectrum.h"

#include <math.h>

#define HALF (SPECTRUM_FRAMES / 2)

void spectrum_init(struct spectrum *spectrum) {
	for (int i = 0; i < HALF; i++) {
		spectrum->twiddles[i] = cexpf(-I * (float)M_PI * (float)(2 * i) / SPECTRUM_FRAMES);
	}
}

// Radix 2, in place. Run twice, it reverses time and multiplies by SPECTRUM_FRAMES.
static void transform(const struct spectrum *spectrum, float complex *values) {
	for (size_t i = 1, reversed = 0; i < SPECTRUM_FRAMES; i++) {
		size_t bit = HALF;
		for (; reversed & bit; bit /= 2) {
			reversed ^= bit;
		}
		reversed |= bit;
		if (i < reversed) {
			float complex swapped = values[i];
			values[i] = values[reversed];
			values[reversed] = swapped;
		}
	}
	for (size_t span = 1; span < SPECTRUM_FRAMES; span *= 2) {
		for (size_t offset = 0; offset < span; offset++) {
			float complex twiddle = spectrum->twiddles[offset * (HALF / span)];
			for (size_t i = offset; i < SPECTRUM_FRAMES; i += 2 * span) {
				float complex turned = twiddle * values[i + span];
				values[i + span] = values[i] - turned;
				values[i] += turned;
			}
		}
	}
}

void spectrum_power(const struct spectrum *spectrum, const float *samples, size_t frames,
		    float power[SPECTRUM_BINS]) {
	float complex values[SPECTRUM_FRAMES] = {0};
	for (size_t i = 0; i < frames && i < SPECTRUM_FRAMES; i++) {
		values[i] = samples[i];
	}
	transform(spectrum, values);
	for (size_t i = 0; i < SPECTRUM_BINS; i++) {
		power[i] = crealf(values[i] * conjf(values[i]));
	}
}

// Folding the cepstrum onto positive time keeps the magnitudes and gives the least phase.
void spectrum_minimum_phase(const struct spectrum *spectrum, const float power[SPECTRUM_BINS],
			    float *samples, size_t frames) {
	float complex values[SPECTRUM_FRAMES];
	for (size_t i = 0; i < SPECTRUM_BINS; i++) {
		values[i] = values[(SPECTRUM_FRAMES - i) % SPECTRUM_FRAMES] = logf(power[i]) / 2;
	}
	transform(spectrum, values);
	for (size_t i = 0; i < SPECTRUM_FRAMES; i++) {
		float weight = i % HALF == 0 ? 1 : i < HALF ? 2 : 0;
		values[i] = crealf(values[i]) * weight / SPECTRUM_FRAMES;
	}
	transform(spectrum, values);
	for (size_t i = 0; i < SPECTRUM_BINS; i++) {
		float complex value = cexpf(values[i]);
		values[i] = conjf(value);
		values[(SPECTRUM_FRAMES - i) % SPECTRUM_FRAMES] = value;
	}
	transform(spectrum, values);
	for (size_t i = 0; i < frames; i++) {
		samples[i] = crealf(values[i]) / SPECTRUM_FRAMES;
	}
}
