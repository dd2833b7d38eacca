#include "dsp/spectrum.h"

#include <math.h>
#include <string.h>

#define HALF (SPECTRUM_FRAMES / 2)

void fft_init(struct fft *fft) {
	for (int i = 0; i < HALF; i++) {
		fft->twiddles[i] = cexpf(-I * (float)M_PI * (float)(2 * i) / SPECTRUM_FRAMES);
	}
}

// Radix 2, in place. Run twice, it reverses time and multiplies by SPECTRUM_FRAMES.
static void transform(const struct fft *fft, float complex *values) {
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
	for (size_t stride = 1; stride < SPECTRUM_FRAMES; stride *= 2) {
		for (size_t offset = 0; offset < stride; offset++) {
			float complex twiddle = fft->twiddles[offset * (HALF / stride)];
			for (size_t i = offset; i < SPECTRUM_FRAMES; i += 2 * stride) {
				float complex rotated = twiddle * values[i + stride];
				values[i + stride] = values[i] - rotated;
				values[i] += rotated;
			}
		}
	}
}

void spectrum_from_samples(const struct fft *fft, const float *samples, size_t frames,
			   struct spectrum *spectrum) {
	float complex values[SPECTRUM_FRAMES] = {0};
	for (size_t i = 0; i < frames && i < SPECTRUM_FRAMES; i++) {
		values[i] = samples[i];
	}
	transform(fft, values);
	memcpy(spectrum->bins, values, sizeof(spectrum->bins));
}

void spectrum_to_samples(const struct fft *fft, const struct spectrum *spectrum, float *samples,
			 size_t frames) {
	float complex values[SPECTRUM_FRAMES];
	for (size_t i = 0; i < SPECTRUM_BINS; i++) {
		values[i] = conjf(spectrum->bins[i]);
		values[(SPECTRUM_FRAMES - i) % SPECTRUM_FRAMES] = spectrum->bins[i];
	}
	transform(fft, values);
	for (size_t i = 0; i < frames; i++) {
		samples[i] = crealf(values[i]) / SPECTRUM_FRAMES;
	}
}

// Folding the cepstrum onto positive time keeps the magnitudes and gives the least phase.
void spectrum_minimum_phase(const struct fft *fft, const float power[SPECTRUM_BINS], float *samples,
			    size_t frames) {
	float complex values[SPECTRUM_FRAMES];
	for (size_t i = 0; i < SPECTRUM_BINS; i++) {
		values[i] = values[(SPECTRUM_FRAMES - i) % SPECTRUM_FRAMES] = logf(power[i]) / 2;
	}
	transform(fft, values);
	for (size_t i = 0; i < SPECTRUM_FRAMES; i++) {
		float weight = i % HALF == 0 ? 1 : i < HALF ? 2 : 0;
		values[i] = crealf(values[i]) * weight / SPECTRUM_FRAMES;
	}
	transform(fft, values);
	struct spectrum spectrum;
	for (size_t i = 0; i < SPECTRUM_BINS; i++) {
		spectrum.bins[i] = cexpf(values[i]);
	}
	spectrum_to_samples(fft, &spectrum, samples, frames);
}
