// Fourier transforms of one size, for designing filters.
#ifndef FFSND_SPECTRUM_H
#define FFSND_SPECTRUM_H

#include <complex.h>
#include <stddef.h>

#define SPECTRUM_FRAMES 512
#define SPECTRUM_BINS (SPECTRUM_FRAMES / 2 + 1) // from 0 to half the rate

struct fft {
	float complex twiddles[SPECTRUM_FRAMES / 2];
};

// Of a real signal.
struct spectrum {
	float complex bins[SPECTRUM_BINS];
};

void fft_init(struct fft *fft);
// These take and give at most SPECTRUM_FRAMES frames.
void spectrum_from_samples(const struct fft *fft, const float *samples, size_t frames,
			   struct spectrum *spectrum);
void spectrum_to_samples(const struct fft *fft, const struct spectrum *spectrum, float *samples,
			 size_t frames);
// The first frames of the minimum-phase response that has this power, which must be above 0.
void spectrum_minimum_phase(const struct fft *fft, const float power[SPECTRUM_BINS], float *samples,
			    size_t frames);

#endif
