// The kernels of fir.h, for the vectors of vec.h.
//
// They use right-angle convolution. Two real blocks become the real and imaginary parts of 64
// points, and point n is turned by -n / 256 of a circle before the DFT. A product of two spectra
// then wraps round with a factor of -i, so the earlier block's tail lands in the real parts.
#ifndef FFSND_FIR_KERNELS_H
#define FFSND_FIR_KERNELS_H

#include "dsp/dft64.h"
#include "dsp/fir.h"

static ALWAYS_INLINE void store_points(struct fir_spectrum *out, size_t index, struct points a) {
	store(out->real, index, a.real);
	store(out->imaginary, index, a.imaginary);
}

static ALWAYS_INLINE void copy(float *out, const float *in, size_t frames) {
	UNROLLED
	for (size_t i = 0; i < frames / VEC_LANES; i++) {
		store(out, i, load(in, i));
	}
}

static void append(float *block, size_t history, const float *next) {
	for (float *frames = block - history; frames < block; frames += FIR_HISTORY_STEP) {
		copy(frames, frames + PLANE_FRAMES, FIR_HISTORY_STEP);
	}
	copy(block, next, PLANE_FRAMES);
}

static void transform(struct fir_spectrum *out, const float *taps) {
	struct points points[VECTORS];
	UNROLLED
	for (size_t i = 0; i < VECTORS; i++) {
		struct points turn = load_table(fir_turns, i);
		points[i] =
			(struct points){load(taps, i) * turn.real, load(taps, i) * turn.imaginary};
	}
	dft64(points);
	UNROLLED
	for (size_t i = 0; i < VECTORS; i++) {
		store_points(out, i, points[i]);
	}
}

static void convolve(struct fir_spectrum *sums, const struct fir_spectrum *filters, size_t count,
		     const float *block) {
	struct points points[VECTORS];
	UNROLLED
	for (size_t i = 0; i < VECTORS; i++) {
		points[i] = multiply(load_points(block, block - PLANE_FRAMES, i),
				     load_table(fir_turns, i));
	}
	dft64(points);
	for (struct fir_spectrum *sum = sums; sum < sums + count; sum++, filters++) {
		UNROLLED
		for (size_t i = 0; i < VECTORS; i++) {
			struct points total = load_points(sum->real, sum->imaginary, i);
			struct points gains = load_points(filters->real, filters->imaginary, i);
			store_points(sum, i, add_product(total, points[i], gains));
		}
	}
}

// Swapping the real and imaginary parts, before and after, turns a DFT into its inverse.
static void drain(float *out, struct fir_spectrum *sum, float from, float to) {
	struct points points[VECTORS];
	UNROLLED
	for (size_t i = 0; i < VECTORS; i++) {
		points[i] = load_points(sum->imaginary, sum->real, i);
		store_points(sum, i, (struct points){{0}, {0}});
	}
	dft64(points);
	static const float frames[] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16};
	float step = (to - from) / PLANE_FRAMES;
	vec gain = (from + step * load(frames, 0)) / PLANE_FRAMES;
	UNROLLED
	for (size_t i = 0; i < VECTORS; i++) {
		vec filtered = multiply(points[i], load_table(fir_turns, i)).imaginary;
		store(out, i, vec_mul_add(gain, filtered, load(out, i)));
		gain += step * VEC_LANES / PLANE_FRAMES;
	}
}

#endif
