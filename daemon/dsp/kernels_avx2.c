// The kernels of kernels.h with AVX2 and FMA.
#include <immintrin.h>
#include <stdalign.h>

#include "dsp/kernels.h"
#include "dsp/polynomial.h"
#include "dsp/sinc.h"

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

// Four parts, whose sum is one output.
static ALWAYS_INLINE __m128 sinc_parts(const float *in, uint64_t position,
				       const struct sinc *table) {
	float blend;
	const float *row = sinc_row(table, position, &blend), *next = row + table->taps;
	const float *taps = in + (position >> FRACTION_BITS);
	__m256 before = _mm256_setzero_ps(), after = before;
	for (size_t tap = 0; tap < table->taps; tap += LANES) {
		__m256 samples = _mm256_loadu_ps(taps + tap);
		before = _mm256_fmadd_ps(samples, _mm256_loadu_ps(row + tap), before);
		after = _mm256_fmadd_ps(samples, _mm256_loadu_ps(next + tap), after);
	}
	__m256 sums = _mm256_fmadd_ps(_mm256_sub_ps(after, before), _mm256_set1_ps(blend), before);
	return _mm_add_ps(_mm256_castps256_ps128(sums), _mm256_extractf128_ps(sums, 1));
}

// The sum of each, in one order whichever lane it has.
static inline __m128 add_parts(__m128 a, __m128 b, __m128 c, __m128 d) {
	return _mm_hadd_ps(_mm_add_ps(_mm_movelh_ps(a, b), _mm_movehl_ps(b, a)),
			   _mm_add_ps(_mm_movelh_ps(c, d), _mm_movehl_ps(d, c)));
}

static ALWAYS_INLINE void sinc_any(float *out, unsigned count, const float *in, uint64_t position,
				   uint64_t step, struct sinc table) {
	for (; count >= 4; count -= 4, out += 4, position += 4 * step) {
		_mm_storeu_ps(out, add_parts(sinc_parts(in, position, &table),
					     sinc_parts(in, position + step, &table),
					     sinc_parts(in, position + 2 * step, &table),
					     sinc_parts(in, position + 3 * step, &table)));
	}
	for (; count > 0; count--, position += step) {
		__m128 parts = sinc_parts(in, position, &table);
		*out++ = _mm_cvtss_f32(add_parts(parts, parts, parts, parts));
	}
}

// Nearly all music is read by the shortest filter, whose loop a constant length unrolls.
static void sinc(float *out, unsigned count, const float *in, uint64_t position, uint64_t step,
		 const struct sinc *table) {
	if (table->taps == SINC_TAPS) {
		sinc_any(out, count, in, position, step,
			 (struct sinc){table->rows, SINC_TAPS, table->phase_bits});
	} else {
		sinc_any(out, count, in, position, step, *table);
	}
}

static THREAD_PRIVATE void filter(float *out, unsigned count, const float *in, const float *taps,
				  unsigned tap_count) {
	for (size_t first = 0; first < count; first += FILTER_GROUP) {
		__m256 sums[FILTER_GROUP / LANES];
		for (size_t i = 0; i < COUNT_OF(sums); i++) {
			sums[i] = _mm256_loadu_ps(out + first + i * LANES);
		}
		for (size_t tap = 0; tap < tap_count; tap++) {
			__m256 weight = _mm256_set1_ps(taps[tap]);
			for (size_t i = 0; i < COUNT_OF(sums); i++) {
				sums[i] = _mm256_fmadd_ps(
					_mm256_loadu_ps(in + first + tap + i * LANES), weight,
					sums[i]);
			}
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
