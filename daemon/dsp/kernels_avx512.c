// Only the kernels that gain from AVX-512. The rest are AVX2's.
#include <immintrin.h>

#include "dsp/coefficients.h"
#include "dsp/kernels.h"

#define LANES 16
#define WINDOW 64     // samples in two registers
#define PLACE_BITS 26 // of fraction, in a lane that also holds a place in the window
#define STEP_MAX (WHOLE_STEP * (WINDOW - 8) / (LANES - 1))

static inline __m512i two_words(int low, int high) {
	return _mm512_set1_epi32((int)((uint16_t)low | (uint32_t)high << 16));
}

static inline __m512 weight(size_t parity, size_t pair, __m512 square) {
	const float *weights = &polynomial_weights[parity * POLYNOMIAL_PAIRS + pair];
	__m512 sum = _mm512_set1_ps(weights[4 * POLYNOMIAL_PAIRS]);
	sum = _mm512_fmadd_ps(sum, square, _mm512_set1_ps(weights[2 * POLYNOMIAL_PAIRS]));
	return _mm512_fmadd_ps(sum, square, _mm512_set1_ps(weights[0]));
}

// All the taps of sixteen outputs lie in one window, so a permutation takes the place of sixteen
// loads and a transposition: it puts a mirrored pair into each lane.
static inline __m512 interpolate(const int16_t *in, uint64_t window, __m512i places) {
	__m512i low = _mm512_maskz_loadu_epi16((__mmask32)window, in);
	__m512i high = _mm512_maskz_loadu_epi16((__mmask32)(window >> WINDOW / 2), in + WINDOW / 2);
	__m512i firsts = _mm512_srli_epi32(places, PLACE_BITS);
	firsts = _mm512_or_si512(firsts, _mm512_slli_epi32(firsts, 16));
	__m512i fractions = _mm512_and_si512(places, _mm512_set1_epi32((1 << PLACE_BITS) - 1));
	__m512 t = _mm512_fmsub_ps(_mm512_cvtepi32_ps(fractions),
				   _mm512_set1_ps(1.0F / (1 << PLACE_BITS)), _mm512_set1_ps(0.5F));
	__m512 square = _mm512_mul_ps(t, t), halves[2];
	for (int pair = 0; pair < POLYNOMIAL_PAIRS; pair++) {
		__m512i mirrored = two_words(POLYNOMIAL_LEAD - pair, POLYNOMIAL_LEAD + 1 + pair);
		__m512i taps =
			_mm512_permutex2var_epi16(low, _mm512_add_epi32(firsts, mirrored), high);
		for (int parity = 0; parity < 2; parity++) {
			__m512i signs = two_words(parity ? -1 : 1, 1);
			__m512 both = _mm512_cvtepi32_ps(_mm512_madd_epi16(taps, signs));
			__m512 by = weight(parity, pair, square);
			halves[parity] = pair ? _mm512_fmadd_ps(both, by, halves[parity])
					      : _mm512_mul_ps(both, by);
		}
	}
	return _mm512_fmadd_ps(halves[1], t, halves[0]);
}

static void polynomial(float *out, unsigned count, const int16_t *in, uint64_t position,
		       uint64_t step, float scale) {
	if (count % LANES || step > STEP_MAX) {
		kernels_avx2.polynomial(out, count, in, position, step, scale);
		return;
	}
	const int spare_bits = FRACTION_BITS - PLACE_BITS;
	uint64_t window = (UINT64_C(1) << (((LANES - 1) * step >> FRACTION_BITS) + 7)) - 1;
	__m512i offsets = _mm512_mullo_epi32(
		_mm512_set1_epi32((int)(step >> spare_bits)),
		_mm512_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15));
	for (; count > 0; count -= LANES, out += LANES, position += step * LANES) {
		__m512i first = _mm512_set1_epi32((int)((uint32_t)position >> spare_bits));
		__m512 sum = interpolate(in + (position >> FRACTION_BITS), window,
					 _mm512_add_epi32(first, offsets));
		_mm512_storeu_ps(out, _mm512_mul_ps(sum, _mm512_set1_ps(scale)));
	}
}

static void sinc(float *out, unsigned count, const float *in, uint64_t position, uint64_t step,
		 const struct sinc *table) {
	kernels_avx2.sinc(out, count, in, position, step, table);
}

static void filter(float *out, unsigned count, const float *in, const float *taps,
		   unsigned tap_count) {
	kernels_avx2.filter(out, count, in, taps, tap_count);
}

static void mix(const float *source, const struct mix_gain *targets, unsigned target_count) {
	const __m512 lanes = _mm512_setr_ps(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
	__m512 block[DSP_BLOCK / LANES];
	for (size_t i = 0; i < COUNT_OF(block); i++) {
		block[i] = _mm512_loadu_ps(source + i * LANES);
	}
	for (unsigned target = 0; target < target_count; target++) {
		float *plane = targets[target].plane;
		__m512 from = _mm512_set1_ps(targets[target].from);
		__m512 change = _mm512_sub_ps(_mm512_set1_ps(targets[target].to), from);
		for (size_t i = 0; i < COUNT_OF(block); i++, plane += LANES) {
			__m512 along = (lanes + (float)(i * LANES)) / DSP_BLOCK;
			__m512 gain = _mm512_fmadd_ps(change, along, from);
			_mm512_storeu_ps(plane,
					 _mm512_fmadd_ps(block[i], gain, _mm512_loadu_ps(plane)));
		}
	}
}

const struct kernels kernels_avx512 = {polynomial, sinc, filter, mix};
