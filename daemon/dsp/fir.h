// FIR filters of up to a block of taps, by overlap-save. Many filters can add to one spectrum,
// which then needs a single inverse transform.
#ifndef FFSND_FIR_H
#define FFSND_FIR_H

#include <stdalign.h>

#include "dsp/isa.h"
#include "dsp/plane.h"

#define FIR_HISTORY_STEP 32 // frames

// Of two blocks of a real signal. Bin k lies at (k + 1/4) / PLANE_FRAMES of the rate.
struct fir_spectrum {
	alignas(64) float real[PLANE_FRAMES];
	float imaginary[PLANE_FRAMES];
};

struct fir_kernels {
	// Copies `next` to `block`, and keeps `history` earlier frames before it: a multiple of
	// FIR_HISTORY_STEP.
	void (*append)(float *block, size_t history, const float *next);
	void (*transform)(struct fir_spectrum *out, const float *taps);
	// Adds the block to each sum, through the filter of the same index. It also reads the block
	// before this one.
	void (*convolve)(struct fir_spectrum *sums, const struct fir_spectrum *filters,
			 size_t count, const float *block);
	// Adds the filtered block to `out`, at a gain that moves in a straight line. Clears `sum`.
	void (*drain)(float *out, struct fir_spectrum *sum, float from, float to);
};

extern const struct fir_kernels fir_scalar, fir_avx2, fir_avx512;

static inline const struct fir_kernels *fir_kernels(void) {
#if HAVE_AVX2
	if (isa_current != ISA_SCALAR) {
		return isa_current == ISA_AVX512 ? &fir_avx512 : &fir_avx2;
	}
#endif
	return &fir_scalar;
}

#endif
