// The widest vector of floats that the including file is compiled for, so that one source serves
// each instruction set. It must not appear in a struct that files share.
#ifndef FFSND_VEC_H
#define FFSND_VEC_H

#include "dsp/vec4.h"

#if defined(__AVX512F__) || (defined(__AVX2__) && defined(__FMA__))
#include <immintrin.h>

#ifdef __AVX512F__
#define VEC_LANES 16
#define vec_shuffle _mm512_shuffle_ps
typedef __m512 vec;
#else
#define VEC_LANES 8
#define vec_shuffle _mm256_shuffle_ps
typedef __m256 vec;
#endif

// Transposes each four lanes by themselves, since a shuffle across them is slow.
static inline void vec_transpose_fours(vec rows[VEC4_LANES]) {
	vec ab_low = vec_shuffle(rows[0], rows[1], 0x44);
	vec ab_high = vec_shuffle(rows[0], rows[1], 0xEE);
	vec cd_low = vec_shuffle(rows[2], rows[3], 0x44);
	vec cd_high = vec_shuffle(rows[2], rows[3], 0xEE);
	rows[0] = vec_shuffle(ab_low, cd_low, 0x88);
	rows[1] = vec_shuffle(ab_low, cd_low, 0xDD);
	rows[2] = vec_shuffle(ab_high, cd_high, 0x88);
	rows[3] = vec_shuffle(ab_high, cd_high, 0xDD);
}

#else
#define VEC_LANES VEC4_LANES
typedef vec4 vec;
#endif

#if VEC_LANES == 16
static inline vec vec_all(float value) {
	return _mm512_set1_ps(value);
}

static inline vec vec_mul_add(vec a, vec b, vec addend) {
	return _mm512_fmadd_ps(a, b, addend);
}

static inline vec vec_mul_sub(vec a, vec b, vec sum) {
	return _mm512_fnmadd_ps(a, b, sum);
}

// Interleaves four rows. `low` holds the lanes that interleave the first halves of two.
static inline void vec_interleave_by(vec rows[4], __m512i low) {
	__m512i high = _mm512_add_epi32(low, _mm512_set1_epi32(VEC_LANES / 2));
#pragma GCC unroll 2
	for (int pass = 0; pass < 2; pass++) {
		vec a = rows[0], b = rows[1], c = rows[2], d = rows[3];
		rows[0] = _mm512_permutex2var_ps(a, low, c);
		rows[1] = _mm512_permutex2var_ps(a, high, c);
		rows[2] = _mm512_permutex2var_ps(b, low, d);
		rows[3] = _mm512_permutex2var_ps(b, high, d);
	}
}

// The first lane of each row, then the second of each, and so on.
static inline void vec_interleave(vec rows[4]) {
	vec_interleave_by(
		rows, _mm512_setr_epi32(0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23));
}

// The same, four lanes at a time.
static inline void vec_interleave_quarters(vec rows[4]) {
	vec_interleave_by(
		rows, _mm512_setr_epi32(0, 1, 2, 3, 16, 17, 18, 19, 4, 5, 6, 7, 20, 21, 22, 23));
}

// Four frames of a channel for each lane, a frame in each row.
static inline void vec_gather(vec rows[VEC4_LANES], const float *const *channels, int frame) {
#pragma GCC unroll 4
	for (int i = 0; i < VEC4_LANES; i++) {
		rows[i] = _mm512_broadcast_f32x4(_mm_loadu_ps(channels[i] + frame));
		rows[i] = _mm512_insertf32x4(rows[i], _mm_loadu_ps(channels[i + 4] + frame), 1);
		rows[i] = _mm512_insertf32x4(rows[i], _mm_loadu_ps(channels[i + 8] + frame), 2);
		rows[i] = _mm512_insertf32x4(rows[i], _mm_loadu_ps(channels[i + 12] + frame), 3);
	}
	vec_transpose_fours(rows);
}

static inline void vec_scatter(float *const *channels, int frame, vec rows[VEC4_LANES]) {
	vec_transpose_fours(rows);
#pragma GCC unroll 4
	for (int i = 0; i < VEC4_LANES; i++) {
		_mm_storeu_ps(channels[i] + frame, _mm512_castps512_ps128(rows[i]));
		_mm_storeu_ps(channels[i + 4] + frame, _mm512_extractf32x4_ps(rows[i], 1));
		_mm_storeu_ps(channels[i + 8] + frame, _mm512_extractf32x4_ps(rows[i], 2));
		_mm_storeu_ps(channels[i + 12] + frame, _mm512_extractf32x4_ps(rows[i], 3));
	}
}
#elif VEC_LANES == 8
static inline vec vec_all(float value) {
	return _mm256_set1_ps(value);
}

static inline vec vec_mul_add(vec a, vec b, vec addend) {
	return _mm256_fmadd_ps(a, b, addend);
}

static inline vec vec_mul_sub(vec a, vec b, vec sum) {
	return _mm256_fnmadd_ps(a, b, sum);
}

static inline void vec_transpose(vec rows[VEC_LANES]) {
	vec twos[VEC_LANES], fours[VEC_LANES];
	for (int i = 0; i < VEC_LANES; i += 2) {
		twos[i] = _mm256_unpacklo_ps(rows[i], rows[i + 1]);
		twos[i + 1] = _mm256_unpackhi_ps(rows[i], rows[i + 1]);
	}
	for (int i = 0; i < VEC_LANES; i += 2) {
		int from = i / 4 * 4 + i / 2 % 2;
		fours[i] = _mm256_shuffle_ps(twos[from], twos[from + 2], _MM_SHUFFLE(1, 0, 1, 0));
		fours[i + 1] =
			_mm256_shuffle_ps(twos[from], twos[from + 2], _MM_SHUFFLE(3, 2, 3, 2));
	}
	for (int i = 0; i < VEC_LANES / 2; i++) {
		rows[i] = _mm256_permute2f128_ps(fours[i], fours[i + 4], 0x20);
		rows[i + 4] = _mm256_permute2f128_ps(fours[i], fours[i + 4], 0x31);
	}
}

// Four frames of a channel for each lane, a frame in each row.
static inline void vec_gather(vec rows[VEC4_LANES], const float *const *channels, int frame) {
#pragma GCC unroll 4
	for (int i = 0; i < VEC4_LANES; i++) {
		rows[i] = _mm256_loadu2_m128(channels[i + VEC4_LANES] + frame, channels[i] + frame);
	}
	vec_transpose_fours(rows);
}

static inline void vec_scatter(float *const *channels, int frame, vec rows[VEC4_LANES]) {
	vec_transpose_fours(rows);
#pragma GCC unroll 4
	for (int i = 0; i < VEC4_LANES; i++) {
		_mm256_storeu2_m128(channels[i + VEC4_LANES] + frame, channels[i] + frame, rows[i]);
	}
}
#else
static inline vec vec_all(float value) {
	return (vec){value, value, value, value};
}

static inline vec vec_mul_add(vec a, vec b, vec addend) {
	return a * b + addend;
}

static inline vec vec_mul_sub(vec a, vec b, vec sum) {
	return sum - a * b;
}

static inline void vec_transpose(vec rows[VEC_LANES]) {
	struct vec4x4 transposed = vec4_transpose(rows[0], rows[1], rows[2], rows[3]);
	memcpy(rows, transposed.rows, sizeof(transposed.rows));
}

static inline void vec_gather(vec rows[VEC4_LANES], const float *const *channels, int frame) {
	struct vec4x4 frames = vec4_gather(channels, frame);
	memcpy(rows, frames.rows, sizeof(frames.rows));
}

static inline void vec_scatter(float *const *channels, int frame, vec rows[VEC4_LANES]) {
	vec4_scatter(channels, frame, (struct vec4x4){{rows[0], rows[1], rows[2], rows[3]}});
}
#endif

static inline vec vec_load(const float *samples) {
	vec loaded;
	memcpy(&loaded, samples, sizeof(loaded));
	return loaded;
}

static inline void vec_store(float *samples, vec stored) {
	memcpy(samples, &stored, sizeof(stored));
}

#endif
