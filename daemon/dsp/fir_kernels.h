// The kernels of fir.h, for the vectors of vec.h.
//
// They use right-angle convolution. Two real blocks become the real and imaginary parts of 64
// points, and point n is turned by -n / 256 of a circle before the DFT. A product of two spectra
// then wraps round with a factor of -i, so the earlier block's tail lands in the real parts.
#ifndef FFSND_FIR_KERNELS_H
#define FFSND_FIR_KERNELS_H

#include "common/util.h"
#include "dsp/coefficients.h"
#include "dsp/fir.h"
#include "dsp/vec.h"

#define RADIX 8 // a block is a square of this many rows
#define VECTORS (PLANE_FRAMES / VEC_LANES)
#define ROW (RADIX / VEC_LANES) // vectors
#define UNROLLED _Pragma("GCC unroll 16")

_Static_assert(PLANE_FRAMES == RADIX * RADIX, "the transform has one size");

struct points {
	vec real, imaginary;
};

static ALWAYS_INLINE vec load(const float *samples, size_t index) {
	return vec_load(samples + index * VEC_LANES);
}

static ALWAYS_INLINE void store(float *samples, size_t index, vec stored) {
	vec_store(samples + index * VEC_LANES, stored);
}

static ALWAYS_INLINE struct points load_points(const float *real, const float *imaginary,
					       size_t index) {
	return (struct points){load(real, index), load(imaginary, index)};
}

static ALWAYS_INLINE struct points load_table(const float *table, size_t index) {
	return load_points(table, table + PLANE_FRAMES, index);
}

static ALWAYS_INLINE void store_points(struct fir_spectrum *out, size_t index, struct points a) {
	store(out->real, index, a.real);
	store(out->imaginary, index, a.imaginary);
}

static ALWAYS_INLINE struct points add(struct points a, struct points b) {
	return (struct points){a.real + b.real, a.imaginary + b.imaginary};
}

static ALWAYS_INLINE struct points subtract(struct points a, struct points b) {
	return (struct points){a.real - b.real, a.imaginary - b.imaginary};
}

static ALWAYS_INLINE struct points times_minus_i(struct points a) {
	return (struct points){a.imaginary, -a.real};
}

static ALWAYS_INLINE struct points multiply(struct points a, struct points b) {
	return (struct points){vec_mul_sub(a.imaginary, b.imaginary, a.real * b.real),
			       vec_mul_add(a.imaginary, b.real, a.real * b.imaginary)};
}

static ALWAYS_INLINE struct points add_scaled(struct points a, vec scale, struct points b) {
	return (struct points){vec_mul_add(scale, b.real, a.real),
			       vec_mul_add(scale, b.imaginary, a.imaginary)};
}

static ALWAYS_INLINE struct points add_product(struct points sum, struct points a,
					       struct points b) {
	sum = add_scaled(sum, b.real, a);
	return (struct points){vec_mul_sub(a.imaginary, b.imaginary, sum.real),
			       vec_mul_add(a.real, b.imaginary, sum.imaginary)};
}

// Of every other one of `in`.
static ALWAYS_INLINE void dft4(struct points out[4], const struct points *in) {
	struct points even_sum = add(in[0], in[4]), even_difference = subtract(in[0], in[4]);
	struct points odd_sum = add(in[2], in[6]);
	struct points odd_difference = times_minus_i(subtract(in[2], in[6]));
	out[0] = add(even_sum, odd_sum);
	out[1] = add(even_difference, odd_difference);
	out[2] = subtract(even_sum, odd_sum);
	out[3] = subtract(even_difference, odd_difference);
}

static ALWAYS_INLINE void dft8(struct points points[RADIX]) {
	struct points even[4], odd[4];
	dft4(even, points);
	dft4(odd, points + 1);
	vec root_half = (vec){0} + (float)M_SQRT1_2;
	UNROLLED
	for (size_t i = 0; i < 4; i++) {
		struct points turned = i < 2 ? odd[i] : times_minus_i(odd[i]);
		if (i % 2) {
			turned = add(turned, times_minus_i(turned));
			points[i] = add_scaled(even[i], root_half, turned);
			points[i + 4] = add_scaled(even[i], -root_half, turned);
		} else {
			points[i] = add(even[i], turned);
			points[i + 4] = subtract(even[i], turned);
		}
	}
}

// `in` is VEC_LANES columns, which become rows from `first_row` on. out[i][row] is a row's vector
// i.
static ALWAYS_INLINE void transpose_points(struct points out[ROW][RADIX], size_t first_row,
					   const struct points in[RADIX]) {
	UNROLLED
	for (size_t i = 0; i < ROW; i++) {
		vec real[VEC_LANES], imaginary[VEC_LANES];
		UNROLLED
		for (size_t row = 0; row < VEC_LANES; row++) {
			real[row] = in[i * VEC_LANES + row].real;
			imaginary[row] = in[i * VEC_LANES + row].imaginary;
		}
		vec_transpose(real);
		vec_transpose(imaginary);
		UNROLLED
		for (size_t row = 0; row < VEC_LANES; row++) {
			out[i][first_row + row] = (struct points){real[row], imaginary[row]};
		}
	}
}

// The four-step FFT: DFTs down the columns, twiddles, a transposition, and DFTs again.
static ALWAYS_INLINE void dft64(struct points points[VECTORS]) {
	struct points transposed[ROW][RADIX];
	UNROLLED
	for (size_t i = 0; i < ROW; i++) {
		struct points columns[RADIX];
		UNROLLED
		for (size_t row = 0; row < RADIX; row++) {
			columns[row] = points[row * ROW + i];
		}
		dft8(columns);
		UNROLLED
		for (size_t row = 1; row < RADIX; row++) {
			columns[row] =
				multiply(columns[row], load_table(fir_twiddles, row * ROW + i));
		}
		transpose_points(transposed, i * VEC_LANES, columns);
	}
	UNROLLED
	for (size_t i = 0; i < ROW; i++) {
		dft8(transposed[i]);
		UNROLLED
		for (size_t row = 0; row < RADIX; row++) {
			points[row * ROW + i] = transposed[i][row];
		}
	}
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
	static const float frames[] = {1, 2, 3, 4, 5, 6, 7, 8};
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
