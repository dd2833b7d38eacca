// fir_add() with AVX2 and FMA.
#include <immintrin.h>
#include <stddef.h>

#include "dsp/fir.h"

#define WIDTH 8
#define SUMS (PLANE_FRAMES / WIDTH)
#define WEIGHTS (FIR_GROUP / WIDTH)

// Taps that lie a vector apart meet the same vectors of input, so each load serves four of them.
static inline void add_taps(__m256 sums[SUMS], const float *taps, const float *in) {
	__m256 weights[WEIGHTS];
	for (ptrdiff_t i = 0; i < WEIGHTS; i++) {
		weights[i] = _mm256_set1_ps(taps[i * WIDTH]);
	}
#pragma GCC unroll 16
	for (ptrdiff_t vector = 1 - WEIGHTS; vector < SUMS; vector++) {
		__m256 frames = _mm256_loadu_ps(in + vector * WIDTH);
		for (ptrdiff_t i = 0; i < WEIGHTS; i++) {
			if (vector + i >= 0 && vector + i < SUMS) {
				sums[vector + i] =
					_mm256_fmadd_ps(weights[i], frames, sums[vector + i]);
			}
		}
	}
}

// The whole block of sums stays in registers.
void fir_add_avx2(float *out, const struct fir *fir, float from, float to) {
	__m256 sums[SUMS];
	for (size_t i = 0; i < SUMS; i++) {
		sums[i] = _mm256_setzero_ps();
	}
	for (size_t group = 0; group < fir->count; group += FIR_GROUP) {
#pragma GCC unroll 1
		for (size_t tap = group; tap < group + WIDTH; tap++) {
			add_taps(sums, fir->taps + tap, fir->in - tap);
		}
	}
	float step = (to - from) / PLANE_FRAMES;
	__m256 gain = from + step * _mm256_setr_ps(1, 2, 3, 4, 5, 6, 7, 8);
	for (size_t i = 0; i < SUMS; i++) {
		_mm256_storeu_ps(out + i * WIDTH,
				 _mm256_loadu_ps(out + i * WIDTH) + gain * sums[i]);
		gain += step * WIDTH;
	}
}
