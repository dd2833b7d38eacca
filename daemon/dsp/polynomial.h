// The weights of the polynomial kernel, which kernels.h describes.
#ifndef FFSND_POLYNOMIAL_H
#define FFSND_POLYNOMIAL_H

#include "dsp/coefficients.h"
#include "dsp/kernels.h"

// Pair 0 is the middle two taps.
static inline float polynomial_weight(size_t order, size_t pair) {
	return polynomial_weights[order * POLYNOMIAL_PAIRS + pair];
}

#endif
