// The inner loops of resampling and mixing, once for each instruction set.
//
// Positions and steps count samples in units of 2^-32.
#ifndef FFSND_KERNELS_H
#define FFSND_KERNELS_H

#include <math.h>
#include <stdint.h>

#include "dsp/isa.h"

#define FRACTION_BITS 32
#define WHOLE_STEP (UINT64_C(1) << FRACTION_BITS)

#define POLYNOMIAL_ORDERS 6
#define POLYNOMIAL_PAIRS 3
#define POLYNOMIAL_LEAD 2 // taps before the sample at or before the position
#define FILTER_GROUP 64   // a filter's count of outputs is a multiple of this

#define DSP_BLOCK 64 // frames

// Frame i of the block gets from + (to - from) * i / DSP_BLOCK, so the next block starts at `to`.
struct mix_gain {
	float *plane; // DSP_BLOCK frames; fastest when aligned to 64 bytes
	float from, to;
};

// For filter(), which touches only its caller's stack and constant taps. ThreadSanitizer checks
// each vector as a range, which makes a load take longer than the sound lasts.
#define THREAD_PRIVATE __attribute__((no_sanitize("thread")))

// A low-pass impulse response, sampled at 2^phase_bits + 1 fractional positions from 0 to 1.
struct sinc {
	const float *rows;
	unsigned taps; // in each row; a multiple of 16
	unsigned phase_bits;
};

struct kernels {
	// Interpolates a copy that is oversampled 2x, for up to DSP_BLOCK outputs. With t running
	// from -0.5 to 0.5 between the middle two of six taps, the output is a polynomial in t.
	// Its even terms weigh the sums of mirrored taps, and its odd terms their differences.
	// There is no table to look up, so each SIMD lane makes an output of its own.
	// Reads up to twelve samples from in[position] on, the first being the first tap.
	void (*polynomial)(float *out, unsigned count, const int16_t *in, uint64_t position,
			   uint64_t step, float scale);
	// Weighs the taps from in[position] on by the two nearest rows, and blends the two sums.
	void (*sinc)(float *out, unsigned count, const float *in, uint64_t position, uint64_t step,
		     const struct sinc *sinc);
	// out[i] += taps[0] * in[i] + taps[1] * in[i + 1] + ...
	void (*filter)(float *out, unsigned count, const float *in, const float *taps,
		       unsigned tap_count);
	void (*mix)(const float *source, const struct mix_gain *targets, unsigned target_count);
	// The same bytes as polynomial() for a whole block and then mix(), in one call.
	void (*polynomial_mix)(const int16_t *in, uint64_t position, uint64_t step, float scale,
			       const struct mix_gain *targets, unsigned target_count);
};

extern const struct kernels kernels_scalar, kernels_avx2, kernels_avx512, kernels_neon;

static inline const struct kernels *kernels_current(void) {
	static const struct kernels *const by_isa[ISA_COUNT] = {
		[ISA_SCALAR] = &kernels_scalar,
#if HAVE_AVX2
		[ISA_AVX2] = &kernels_avx2,
		[ISA_AVX512] = &kernels_avx512,
#elif HAVE_NEON
		[ISA_NEON] = &kernels_neon,
#endif
	};
	return by_isa[isa_current];
}

#define KERNEL_QUIETEST 1e-20F
#define KERNEL_LOUDEST 1e9F

// Clamps a sample to a range in which filtering gives neither overflow nor slow denormal numbers.
static inline float kernel_input(float sample) {
	const float quietest = KERNEL_QUIETEST, loudest = KERNEL_LOUDEST;
	float size = fabsf(sample);
	return size >= quietest ? copysignf(size < loudest ? size : loudest, sample) : 0;
}

// The row at or before a position. `blend` is how far the position is on toward the next row.
static inline const float *sinc_row(const struct sinc *sinc, uint64_t position, float *blend) {
	uint64_t phase = (position % WHOLE_STEP) << sinc->phase_bits;
	*blend = (float)(uint32_t)phase * 0x1p-32F;
	return sinc->rows + (phase >> FRACTION_BITS) * sinc->taps;
}

#endif
