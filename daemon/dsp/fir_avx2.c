// The kernels of fir.h with AVX2 and FMA.
#include <immintrin.h>

#define WIDTH 8

typedef __m256 vector;

static inline vector multiply_add(vector a, vector b, vector sum) {
	return _mm256_fmadd_ps(a, b, sum);
}

static inline vector multiply_subtract(vector a, vector b, vector sum) {
	return _mm256_fnmadd_ps(a, b, sum);
}

static inline void transpose(vector rows[WIDTH]) {
	vector twos[WIDTH], fours[WIDTH];
	for (int i = 0; i < WIDTH; i += 2) {
		twos[i] = _mm256_unpacklo_ps(rows[i], rows[i + 1]);
		twos[i + 1] = _mm256_unpackhi_ps(rows[i], rows[i + 1]);
	}
	for (int i = 0; i < WIDTH; i += 2) {
		int from = i / 4 * 4 + i / 2 % 2;
		fours[i] = _mm256_shuffle_ps(twos[from], twos[from + 2], _MM_SHUFFLE(1, 0, 1, 0));
		fours[i + 1] =
			_mm256_shuffle_ps(twos[from], twos[from + 2], _MM_SHUFFLE(3, 2, 3, 2));
	}
	for (int i = 0; i < WIDTH / 2; i++) {
		rows[i] = _mm256_permute2f128_ps(fours[i], fours[i + 4], 0x20);
		rows[i + 4] = _mm256_permute2f128_ps(fours[i], fours[i + 4], 0x31);
	}
}

#include "dsp/fir_kernels.h"

const struct fir_kernels fir_avx2 = {append, transform, convolve, drain};
