// Complex arithmetic, and the DFT of 64 points, on the vectors of vec.h.
#ifndef FFSND_DFT64_H
#define FFSND_DFT64_H

#include "common/util.h"
#include "dsp/coefficients.h"
#include "dsp/plane.h"
#include "dsp/vec.h"

#define VECTORS (PLANE_FRAMES / VEC_LANES)
#define UNROLLED _Pragma("GCC unroll 16")

_Static_assert(PLANE_FRAMES == 64, "the transform has one size");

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

// Of the points of `in` that lie `stride` apart.
static ALWAYS_INLINE void dft4(struct points out[4], const struct points *in, size_t stride) {
	struct points a = in[0], b = in[stride], c = in[2 * stride], d = in[3 * stride];
	struct points even_sum = add(a, c), even_difference = subtract(a, c);
	struct points odd_sum = add(b, d), odd_difference = times_minus_i(subtract(b, d));
	out[0] = add(even_sum, odd_sum);
	out[1] = add(even_difference, odd_difference);
	out[2] = subtract(even_sum, odd_sum);
	out[3] = subtract(even_difference, odd_difference);
}

#if VEC_LANES == 16
// A DFT in each lane, its twiddles, and a shuffle that lines up the points of the next.
static ALWAYS_INLINE void radix4_pass(struct points points[VECTORS], const float *twiddles,
				      void shuffle(vec rows[VECTORS])) {
	vec real[VECTORS], imaginary[VECTORS];
	dft4(points, points, 1);
	UNROLLED
	for (size_t i = 0; i < VECTORS; i++) {
		struct points turned = i ? multiply(points[i], load_table(twiddles, i)) : points[i];
		real[i] = turned.real;
		imaginary[i] = turned.imaginary;
	}
	shuffle(real);
	shuffle(imaginary);
	UNROLLED
	for (size_t i = 0; i < VECTORS; i++) {
		points[i] = (struct points){real[i], imaginary[i]};
	}
}

// Stockham's FFT, whose shuffles also leave the bins in order.
static ALWAYS_INLINE void dft64(struct points points[VECTORS]) {
	radix4_pass(points, fir_first_twiddles, vec_interleave);
	radix4_pass(points, fir_second_twiddles, vec_interleave_quarters);
	dft4(points, points, 1);
}
#else
#define RADIX 8                 // a block is a square of this many rows
#define ROW (RADIX / VEC_LANES) // vectors

static ALWAYS_INLINE void dft8(struct points points[RADIX]) {
	struct points even[4], odd[4];
	dft4(even, points, 2);
	dft4(odd, points + 1, 2);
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
#endif

#endif
