// Fourier transforms of one size, for designing filters.
#ifndef FFSND_SPECTRUM_H
#define FFSND_SPECTRUM_H

#include <complex.h>
#include <stddef.h>

#define SPECTRUM_FRAMES 512
#define SPECTRUM_BINS (SPECTRUM_FRAMES / 2 + 1) // from 0 to half the rate

struct spectrum {
	float complex twiddles[SPECTRUM_FRAMES / 2];
};

void spectrum_init(struct spectrum *spectrum);
// Takes at most SPECTRUM_FRAMES frames.
void spectrum_power(const struct spectrum *spectrum, const float *samples, size_t frames,
		    float power[SPECTRUM_BINS]);
// The first frames of the response that has this power, all above 0, and comes soonest.
void spectrum_minimum_phase(const struct spectrum *spectrum, const float power[SPECTRUM_BINS],
			    float *samples, size_t frames);

#endif
