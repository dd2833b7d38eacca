// A short FIR filter, by direct convolution, a block at a time.
#ifndef FFSND_FIR_H
#define FFSND_FIR_H

#include "dsp/plane.h"

#define FIR_GROUP 32

struct fir {
	const float *taps;
	unsigned count;  // a multiple of FIR_GROUP
	const float *in; // a block, with `count` - 1 earlier frames before it
};

// Adds the filtered block to `out`, at a gain that moves in a straight line.
void fir_add(float *out, const struct fir *fir, float from, float to);

void fir_add_scalar(float *out, const struct fir *fir, float from, float to);
void fir_add_avx2(float *out, const struct fir *fir, float from, float to);

#endif
