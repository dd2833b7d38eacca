// The kernels of kernels.h with AVX2 and FMA.
#include <immintrin.h>
#include <stdalign.h>

#include "dsp/kernels.h"
#include "dsp/polynomial.h"

#define LANES 8

// The taps of two outputs, four steps apart, in the two halves.
static inline __m256i load_taps(const int16_t *in, uint64_t position, uint64_t step) {
	return _mm256_loadu2_m128i((const void *)(in + ((position + 4 * step) >> FRACTION_BITS)),
				   (const void *)(in + (position >> FRACTION_BITS)));
}

// Each lane holds two 16-bit taps. Gives low * the first + high * the second.
static inline __m256 combine(__m256i taps, int16_t low, int16_t high) {
	__m256i signs = _mm256_unpacklo_epi16(_mm256_set1_epi16(low), _mm256_set1_epi16(high));
	return _mm256_cvtepi32_ps(_mm256_madd_epi16(taps, signs));
}

static inline __m256 weight(size_t parity, size_t pair, __m256 square) {
	__m256 sum = _mm256_set1_ps(polynomial_weight(parity + 4, pair));
	sum = _mm256_fmadd_ps(sum, square, _mm256_set1_ps(polynomial_weight(parity + 2, pair)));
	return _mm256_fmadd_ps(sum, square, _mm256_set1_ps(polynomial_weight(parity, pair)));
}

static inline __m256 weigh(size_t parity, __m256 square, __m256 inner, __m256 middle,
			   __m256 outer) {
	__m256 sum = _mm256_mul_ps(inner, weight(parity, 0, square));
	sum = _mm256_fmadd_ps(middle, weight(parity, 1, square), sum);
	return _mm256_fmadd_ps(outer, weight(parity, 2, square), sum);
}

static inline __m256 interpolate(const int16_t *in, uint64_t position, uint64_t step, __m256 t) {
	// Transposed as 32-bit words, so that a lane holds two neighbouring taps of its output.
	__m256i a = load_taps(in, position, step), b = load_taps(in, position + step, step);
	__m256i c = load_taps(in, position + 2 * step, step);
	__m256i d = load_taps(in, position + 3 * step, step);
	__m256i ab = _mm256_unpacklo_epi32(a, b), cd = _mm256_unpacklo_epi32(c, d);
	__m256i taps01 = _mm256_unpacklo_epi64(ab, cd), taps23 = _mm256_unpackhi_epi64(ab, cd);
	__m256i taps45 =
		_mm256_unpacklo_epi64(_mm256_unpackhi_epi32(a, b), _mm256_unpackhi_epi32(c, d));
	__m256i taps41 = _mm256_blend_epi16(taps45, taps01, 0xaa);
	__m256i taps05 = _mm256_blend_epi16(taps01, taps45, 0xaa);

	__m256 square = _mm256_mul_ps(t, t);
	__m256 even = weigh(0, square, combine(taps23, 1, 1), combine(taps41, 1, 1),
			    combine(taps05, 1, 1));
	__m256 odd = weigh(1, square, combine(taps23, -1, 1), combine(taps41, 1, -1),
			   combine(taps05, -1, 1));
	return _mm256_fmadd_ps(odd, t, even);
}

static ALWAYS_INLINE void polynomial(float *out, unsigned count, const int16_t *in,
				     uint64_t position, uint64_t step, float scale) {
	// Minus a half, the fraction is a signed integer that wraps correctly on overflow.
	__m256i fractions =
		_mm256_add_epi32(_mm256_set1_epi32((int)(uint32_t)(position - WHOLE_STEP / 2)),
				 _mm256_mullo_epi32(_mm256_set1_epi32((int)(uint32_t)step),
						    _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7)));
	__m256i stride = _mm256_set1_epi32((int)(uint32_t)(step * LANES));
	for (; count >= LANES; count -= LANES, out += LANES, position += step * LANES) {
		__m256 t = _mm256_mul_ps(_mm256_cvtepi32_ps(fractions), _mm256_set1_ps(0x1p-32F));
		__m256 sum = interpolate(in, position, step, t);
		_mm256_storeu_ps(out, _mm256_mul_ps(sum, _mm256_set1_ps(scale)));
		fractions = _mm256_add_epi32(fractions, stride);
	}
	if (count > 0) {
		kernels_scalar.polynomial(out, count, in, position, step, scale);
	}
}

static inline float add_lanes(__m256 lanes) {
	__m128 sum = _mm_add_ps(_mm256_castps256_ps128(lanes), _mm256_extractf128_ps(lanes, 1));
	sum = _mm_add_ps(sum, _mm_movehl_ps(sum, sum));
	return _mm_cvtss_f32(_mm_add_ss(sum, _mm_movehdup_ps(sum)));
}

static void sinc(float *out, unsigned count, const float *in, uint64_t position, uint64_t step,
		 const struct sinc *table) {
	for (unsigned i = 0; i < count; i++, position += step) {
		float blend;
		const float *row = sinc_row(table, position, &blend), *next = row + table->taps;
		const float *taps = in + (position >> FRACTION_BITS);
		__m256 before = _mm256_setzero_ps(), after = before;
		for (size_t tap = 0; tap < table->taps; tap += LANES) {
			__m256 samples = _mm256_loadu_ps(taps + tap);
			before = _mm256_fmadd_ps(samples, _mm256_loadu_ps(row + tap), before);
			after = _mm256_fmadd_ps(samples, _mm256_loadu_ps(next + tap), after);
		}
		out[i] = add_lanes(_mm256_fmadd_ps(_mm256_sub_ps(after, before),
						   _mm256_set1_ps(blend), before));
	}
}

#define FILTER_VECTORS (FILTER_GROUP / LANES)

// Adds `count` taps that lie LANES apart. They weigh the same vectors, so one load serves them all.
static ALWAYS_INLINE THREAD_PRIVATE void add_taps(__m256 sums[FILTER_VECTORS], const float *in,
						  const float *taps, size_t count) {
#pragma GCC unroll 16
	for (size_t i = 0; i < FILTER_VECTORS + count - 1; i++) {
		__m256 samples = _mm256_loadu_ps(in + i * LANES);
		__asm__("" : "+x"(samples)); // or GCC loads it again for each use
#pragma GCC unroll 4
		for (size_t tap = 0; tap < count; tap++) {
			if (i - tap < FILTER_VECTORS) {
				sums[i - tap] = _mm256_fmadd_ps(
					samples, _mm256_set1_ps(taps[tap * LANES]), sums[i - tap]);
			}
		}
	}
}

// Adds taps from `tap` on, LANES * `count` at a time, and gives the first that is left.
static ALWAYS_INLINE THREAD_PRIVATE size_t add_spans(__m256 sums[FILTER_VECTORS], const float *in,
						     const float *taps, size_t tap,
						     size_t tap_count, size_t count) {
	for (; tap + LANES * count <= tap_count; tap += LANES * count) {
#pragma GCC unroll 1
		for (size_t lane = 0; lane < LANES; lane++) {
			add_taps(sums, in + tap + lane, taps + tap + lane, count);
		}
	}
	return tap;
}

static THREAD_PRIVATE void filter(float *out, unsigned count, const float *in, const float *taps,
				  unsigned tap_count) {
	for (size_t first = 0; first < count; first += FILTER_GROUP) {
		__m256 sums[FILTER_VECTORS];
		for (size_t i = 0; i < COUNT_OF(sums); i++) {
			sums[i] = _mm256_loadu_ps(out + first + i * LANES);
		}
		size_t tap = add_spans(sums, in + first, taps, 0, tap_count, 4);
		tap = add_spans(sums, in + first, taps, tap, tap_count, 3);
		tap = add_spans(sums, in + first, taps, tap, tap_count, 2);
		for (; tap < tap_count; tap++) {
			add_taps(sums, in + first + tap, taps + tap, 1);
		}
		for (size_t i = 0; i < COUNT_OF(sums); i++) {
			_mm256_storeu_ps(out + first + i * LANES, sums[i]);
		}
	}
}

// The whole block stays in registers from one target to the next.
static ALWAYS_INLINE void mix(const float *source, const struct mix_gain *targets,
			      unsigned target_count) {
	__m256 block[DSP_BLOCK / LANES];
	for (size_t i = 0; i < COUNT_OF(block); i++) {
		block[i] = _mm256_loadu_ps(source + i * LANES);
	}
	for (unsigned target = 0; target < target_count; target++) {
		float *plane = targets[target].plane;
		__m256 from = _mm256_set1_ps(targets[target].from);
		__m256 change = _mm256_sub_ps(_mm256_set1_ps(targets[target].to), from);
		for (size_t i = 0; i < COUNT_OF(block); i++, plane += LANES) {
			__m256 frames = _mm256_add_ps(_mm256_setr_ps(0, 1, 2, 3, 4, 5, 6, 7),
						      _mm256_set1_ps((float)(i * LANES)));
			__m256 along = _mm256_mul_ps(frames, _mm256_set1_ps(1.0F / DSP_BLOCK));
			__m256 gain = _mm256_fmadd_ps(change, along, from);
			_mm256_storeu_ps(plane,
					 _mm256_fmadd_ps(block[i], gain, _mm256_loadu_ps(plane)));
		}
	}
}

static void polynomial_mix(const int16_t *in, uint64_t position, uint64_t step, float scale,
			   const struct mix_gain *targets, unsigned target_count) {
	alignas(32) float block[DSP_BLOCK];
	polynomial(block, DSP_BLOCK, in, position, step, scale);
	mix(block, targets, target_count);
}

const struct kernels kernels_avx2 = {polynomial, sinc, filter, mix, polynomial_mix};
