// The kernels of kernels.h that gain from AVX-512. For the rest it uses those of AVX2.
#include <immintrin.h>

#include "dsp/kernels.h"
#include "dsp/polynomial.h"

#define LANES 16
#define VECTORS (DSP_BLOCK / LANES)
#define WINDOW 64     // samples in two registers
#define PLACE_BITS 26 // of fraction, in a lane that also holds an index into the window
#define SPARE_BITS (FRACTION_BITS - PLACE_BITS)
#define STEP_MAX (WHOLE_STEP * (WINDOW - 8) / (LANES - 1))

// Each stage runs over the whole block before the next, which hides instruction latency.
#define for_each_vector(i) for (size_t i = 0; (i) < VECTORS; (i)++)

static inline __m512i two_words(int low, int high) {
	return _mm512_set1_epi32((int)((uint16_t)low | (uint32_t)high << 16));
}

// All the taps of sixteen outputs lie in one window, so one permutation puts a mirrored pair into
// each lane, where AVX2 needs a load for each output and a transposition.
static ALWAYS_INLINE void gather(__m512i pairs[POLYNOMIAL_PAIRS][VECTORS], __m512 t[VECTORS],
				 const int16_t *in, uint64_t position, uint64_t step) {
	uint64_t used = (UINT64_C(1) << (((LANES - 1) * step >> FRACTION_BITS) + 7)) - 1;
	__m512i offsets = _mm512_mullo_epi32(
		_mm512_set1_epi32((int)(step >> SPARE_BITS)),
		_mm512_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15));
	for_each_vector(i) {
		const int16_t *window = in + (position >> FRACTION_BITS);
		__m512i low = _mm512_maskz_loadu_epi16((__mmask32)used, window);
		__m512i high = _mm512_maskz_loadu_epi16(used >> WINDOW / 2, window + WINDOW / 2);
		__m512i places = _mm512_add_epi32(
			offsets, _mm512_set1_epi32((int)((uint32_t)position >> SPARE_BITS)));
		__m512i firsts = _mm512_srli_epi32(places, PLACE_BITS);
		firsts = _mm512_or_si512(firsts, _mm512_slli_epi32(firsts, 16));
		for (int pair = 0; pair < POLYNOMIAL_PAIRS; pair++) {
			__m512i taps =
				two_words(POLYNOMIAL_LEAD - pair, POLYNOMIAL_LEAD + 1 + pair);
			pairs[pair][i] = _mm512_permutex2var_epi16(
				low, _mm512_add_epi32(firsts, taps), high);
		}
		__m512i fractions = places & _mm512_set1_epi32((1 << PLACE_BITS) - 1);
		t[i] = _mm512_fmsub_ps(_mm512_cvtepi32_ps(fractions),
				       _mm512_set1_ps(1.0F / (1 << PLACE_BITS)),
				       _mm512_set1_ps(0.5F));
		position += step * LANES;
	}
}

static inline __m512 weight(size_t parity, size_t pair, __m512 square) {
	__m512 sum = _mm512_set1_ps(polynomial_weight(parity + 4, pair));
	sum = _mm512_fmadd_ps(sum, square, _mm512_set1_ps(polynomial_weight(parity + 2, pair)));
	return _mm512_fmadd_ps(sum, square, _mm512_set1_ps(polynomial_weight(parity, pair)));
}

// The even terms, or with parity 1 the odd ones over t, as kernels_scalar.c weighs them.
static ALWAYS_INLINE void weigh(__m512 sums[VECTORS], size_t parity, const __m512 squares[VECTORS],
				__m512i pairs[POLYNOMIAL_PAIRS][VECTORS]) {
	__m512i signs = two_words(parity ? -1 : 1, 1);
	for (size_t pair = 0; pair < POLYNOMIAL_PAIRS; pair++) {
		for_each_vector(i) {
			__m512 both = _mm512_cvtepi32_ps(_mm512_madd_epi16(pairs[pair][i], signs));
			__m512 by = weight(parity, pair, squares[i]);
			sums[i] = pair == 0 ? _mm512_mul_ps(both, by)
					    : _mm512_fmadd_ps(both, by, sums[i]);
		}
	}
}

static ALWAYS_INLINE void interpolate(__m512 block[VECTORS], const int16_t *in, uint64_t position,
				      uint64_t step, float scale) {
	__m512i pairs[POLYNOMIAL_PAIRS][VECTORS];
	__m512 t[VECTORS], squares[VECTORS], even[VECTORS], odd[VECTORS];
	gather(pairs, t, in, position, step);
	for_each_vector(i) {
		squares[i] = t[i] * t[i];
	}
	weigh(odd, 1, squares, pairs);
	weigh(even, 0, squares, pairs);
	for_each_vector(i) {
		block[i] = _mm512_fmadd_ps(odd[i], t[i], even[i]) * scale;
	}
}

static ALWAYS_INLINE void add_block(const __m512 block[VECTORS], const struct mix_gain *targets,
				    unsigned target_count) {
	const __m512 lanes = _mm512_setr_ps(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
	for (unsigned target = 0; target < target_count; target++) {
		struct mix_gain ramp = targets[target];
		__m512 from = _mm512_set1_ps(ramp.from), change = _mm512_set1_ps(ramp.to) - from;
		for_each_vector(i) {
			__m512 along = (lanes + (float)(i * LANES)) / DSP_BLOCK;
			__m512 gain = _mm512_fmadd_ps(change, along, from);
			float *frames = ramp.plane + i * LANES;
			_mm512_storeu_ps(frames,
					 _mm512_fmadd_ps(block[i], gain, _mm512_loadu_ps(frames)));
		}
	}
}

static void polynomial(float *out, unsigned count, const int16_t *in, uint64_t position,
		       uint64_t step, float scale) {
	if (count < DSP_BLOCK || step > STEP_MAX) {
		kernels_avx2.polynomial(out, count, in, position, step, scale);
		return;
	}
	__m512 block[VECTORS];
	interpolate(block, in, position, step, scale);
	for_each_vector(i) {
		_mm512_storeu_ps(out + i * LANES, block[i]);
	}
}

static void sinc(float *out, unsigned count, const float *in, uint64_t position, uint64_t step,
		 const struct sinc *table) {
	kernels_avx2.sinc(out, count, in, position, step, table);
}

static THREAD_PRIVATE void filter(float *out, unsigned count, const float *in, const float *taps,
				  unsigned tap_count) {
	kernels_avx2.filter(out, count, in, taps, tap_count);
}

static void mix(const float *source, const struct mix_gain *targets, unsigned target_count) {
	__m512 block[VECTORS];
	for_each_vector(i) {
		block[i] = _mm512_loadu_ps(source + i * LANES);
	}
	add_block(block, targets, target_count);
}

static void polynomial_mix(const int16_t *in, uint64_t position, uint64_t step, float scale,
			   const struct mix_gain *targets, unsigned target_count) {
	if (step > STEP_MAX) {
		float out[DSP_BLOCK]; // AVX2 rounds a ramp differently, so it only interpolates
		kernels_avx2.polynomial(out, DSP_BLOCK, in, position, step, scale);
		mix(out, targets, target_count);
		return;
	}
	__m512 block[VECTORS];
	interpolate(block, in, position, step, scale);
	add_block(block, targets, target_count);
}

const struct kernels kernels_avx512 = {polynomial, sinc, filter, mix, polynomial_mix};
