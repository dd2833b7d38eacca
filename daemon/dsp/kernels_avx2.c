// The kernels of kernels.h with AVX2 and FMA.
#include <immintrin.h>
#include <stdalign.h>

#include "dsp/kernels.h"
#include "dsp/polynomial.h"
#include "dsp/sinc.h"

#define LANES 8

#define HALF (LANES / 2)
#define PLACE_BITS 24 // of fraction, below a byte that counts samples
#define SPARE_BITS (FRACTION_BITS - PLACE_BITS)
// Up to this step, two neighbouring taps of four outputs lie within eight samples.
#define CLOSE_STEP_MAX (2 * WHOLE_STEP)

// Eight outputs, one in each lane.
struct outputs {
	__m256i pairs[POLYNOMIAL_PAIRS]; // of mirrored taps: 2 and 3, 4 and 1, 0 and 5
	__m256 t;
};

// Places are counted from `in`, and are those of the first output in each half of the lanes.
struct reader {
	const int16_t *in;
	uint32_t low, high, stride;
	__m256i firsts, offsets;
};

static inline struct reader reader_begin(const int16_t *in, uint64_t position, uint64_t step) {
	uint32_t low = (uint32_t)position >> SPARE_BITS;
	uint32_t high = low + (uint32_t)(HALF * step >> SPARE_BITS);
	return (struct reader){
		in + (position >> FRACTION_BITS),
		low,
		high,
		.stride = (uint32_t)((LANES * step + (1 << SPARE_BITS) / 2) >> SPARE_BITS),
		.firsts = _mm256_setr_m128i(_mm_set1_epi32((int)low), _mm_set1_epi32((int)high)),
		.offsets = _mm256_mullo_epi32(_mm256_set1_epi32((int)(step >> SPARE_BITS)),
					      _mm256_setr_epi32(0, 1, 2, 3, 0, 1, 2, 3)),
	};
}

static inline __m256i load_halves(const int16_t *low, const int16_t *high) {
	return _mm256_loadu2_m128i((const void *)high, (const void *)low);
}

static inline struct outputs outputs_of(__m256i taps01, __m256i taps23, __m256i taps45, __m256 t) {
	return (struct outputs){{taps23, _mm256_blend_epi16(taps45, taps01, 0xaa),
				 _mm256_blend_epi16(taps01, taps45, 0xaa)},
				t};
}

// Four outputs share each load, and one shuffle of bytes gives every lane its own two taps.
static ALWAYS_INLINE struct outputs read_close(struct reader *reader) {
	const __m256i fraction = _mm256_set1_epi32((1 << PLACE_BITS) - 1);
	const __m256i top_bytes = _mm256_setr_epi32(0x03030303, 0x07070707, 0x0b0b0b0b, 0x0f0f0f0f,
						    0x03030303, 0x07070707, 0x0b0b0b0b, 0x0f0f0f0f);
	const int16_t *low = reader->in + (reader->low >> PLACE_BITS);
	const int16_t *high = reader->in + (reader->high >> PLACE_BITS);
	__m256i places = _mm256_add_epi32(reader->firsts & fraction, reader->offsets);
	__m256i samples = _mm256_shuffle_epi8(places, top_bytes);
	__m256i bytes =
		_mm256_add_epi32(_mm256_add_epi32(samples, samples), _mm256_set1_epi32(0x03020100));
	reader->low += reader->stride;
	reader->high += reader->stride;
	reader->firsts = _mm256_add_epi32(reader->firsts, _mm256_set1_epi32((int)reader->stride));
	return outputs_of(_mm256_shuffle_epi8(load_halves(low, high), bytes),
			  _mm256_shuffle_epi8(load_halves(low + 2, high + 2), bytes),
			  _mm256_shuffle_epi8(load_halves(low + 4, high + 4), bytes),
			  _mm256_fmsub_ps(_mm256_cvtepi32_ps(places & fraction),
					  _mm256_set1_ps(1.0F / (1 << PLACE_BITS)),
					  _mm256_set1_ps(0.5F)));
}

// At any step: a load for each output, transposed as 32-bit words.
static inline struct outputs read_apart(const int16_t *in, uint64_t position, uint64_t step) {
	// Minus a half, the fraction is a signed integer that wraps correctly on overflow.
	__m256i fractions =
		_mm256_add_epi32(_mm256_set1_epi32((int)(uint32_t)(position - WHOLE_STEP / 2)),
				 _mm256_mullo_epi32(_mm256_set1_epi32((int)(uint32_t)step),
						    _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7)));
	__m256i rows[HALF];
	for (size_t i = 0; i < HALF; i++, position += step) {
		rows[i] = load_halves(in + (position >> FRACTION_BITS),
				      in + ((position + HALF * step) >> FRACTION_BITS));
	}
	__m256i ab = _mm256_unpacklo_epi32(rows[0], rows[1]);
	__m256i cd = _mm256_unpacklo_epi32(rows[2], rows[3]);
	return outputs_of(_mm256_unpacklo_epi64(ab, cd), _mm256_unpackhi_epi64(ab, cd),
			  _mm256_unpacklo_epi64(_mm256_unpackhi_epi32(rows[0], rows[1]),
						_mm256_unpackhi_epi32(rows[2], rows[3])),
			  _mm256_cvtepi32_ps(fractions) * 0x1p-32F);
}

static inline __m256i two_words(int low, int high) {
	return _mm256_set1_epi32((int)((uint16_t)low | (uint32_t)high << 16));
}

// The weights of the two highest orders are rounded to 16-bit multiples of this. That changes an
// output by less than -130 dB.
#define WEIGHT_UNIT 0x1p-19F

// A pair's sum, or with parity 1 its difference, and its weight, which is quadratic in t squared.
// The integer multiplication that forms the first also applies the leading coefficient of the
// second. What is left of the weight then starts with an addition, which has units of its own.
static ALWAYS_INLINE __m256 add_term(__m256 sum, const struct outputs *outputs, size_t parity,
				     size_t pair) {
	int lead = (int)__builtin_roundf(polynomial_weight(parity + 4, pair) / WEIGHT_UNIT);
	int early = parity ? -lead : lead;
	__m256i factors = pair == 1 ? two_words(lead, early) : two_words(early, lead);
	__m256 taps = _mm256_cvtepi32_ps(_mm256_madd_epi16(outputs->pairs[pair], factors));
	__m256 square = outputs->t * outputs->t;
	float unit = (float)lead * WEIGHT_UNIT;
	__m256 weight = _mm256_fmadd_ps(square + polynomial_weight(parity + 2, pair) / unit, square,
					_mm256_set1_ps(polynomial_weight(parity, pair) / unit));
	return pair == 0 ? _mm256_mul_ps(taps, weight) : _mm256_fmadd_ps(taps, weight, sum);
}

static ALWAYS_INLINE void interpolate(float *out, struct outputs outputs, float scale) {
	__m256 odd = _mm256_setzero_ps(), even = odd;
#pragma GCC unroll 3
	for (size_t pair = 0; pair < POLYNOMIAL_PAIRS; pair++) {
		odd = add_term(odd, &outputs, 1, pair);
		even = add_term(even, &outputs, 0, pair);
	}
	_mm256_storeu_ps(out, _mm256_fmadd_ps(odd, outputs.t, even) * (scale * WEIGHT_UNIT));
}

static ALWAYS_INLINE void polynomial(float *out, unsigned count, const int16_t *in,
				     uint64_t position, uint64_t step, float scale) {
	size_t whole = count - count % LANES;
	if (step <= CLOSE_STEP_MAX) {
		struct reader reader = reader_begin(in, position, step);
#pragma GCC unroll 8
		for (size_t i = 0; i < whole; i += LANES) {
			interpolate(out + i, read_close(&reader), scale);
		}
	} else {
		for (size_t i = 0; i < whole; i += LANES) {
			interpolate(out + i, read_apart(in, position + i * step, step), scale);
		}
	}
	if (count > whole) {
		kernels_scalar.polynomial(out + whole, count - whole, in, position + whole * step,
					  step, scale);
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
#pragma GCC unroll 8 // as a loop, GCC makes it a copy in 16-byte pieces, which stalls the loads
	for (size_t i = 0; i < COUNT_OF(block); i++) {
		block[i] = _mm256_loadu_ps(source + i * LANES);
	}
	for (unsigned target = 0; target < target_count; target++) {
		float *plane = targets[target].plane;
		__m256 from = _mm256_set1_ps(targets[target].from);
		__m256 change = _mm256_sub_ps(_mm256_set1_ps(targets[target].to), from);
		__m256 slope = change * (1.0F / DSP_BLOCK);
		__m256 gain = _mm256_fmadd_ps(slope, _mm256_setr_ps(0, 1, 2, 3, 4, 5, 6, 7), from);
		for (size_t i = 0; i < COUNT_OF(block); i++, plane += LANES) {
			_mm256_storeu_ps(plane,
					 _mm256_fmadd_ps(block[i], gain, _mm256_loadu_ps(plane)));
			gain += slope * LANES;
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
