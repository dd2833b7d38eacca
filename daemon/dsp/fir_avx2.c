#include <immintrin.h>

#include "dsp/fir.h"

#define WIDTH 8
#define SUMS (PLANE_FRAMES / WIDTH)

// The whole block of sums stays in registers, and each tap is one multiply-add into each.
void fir_add_avx2(float *out, const struct fir *fir, float from, float to) {
	__m256 sums[SUMS] = {0};
	for (size_t tap = 0; tap < fir->count; tap++) {
		__m256 weight = _mm256_set1_ps(fir->taps[tap]);
		for (size_t i = 0; i < SUMS; i++) {
			sums[i] = _mm256_fmadd_ps(
				weight, _mm256_loadu_ps(fir->in - tap + i * WIDTH), sums[i]);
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
