// The kernels of kernels.h in plain C, which are the reference for the others. Their loops are
// shaped so that a compiler can vectorise them.
#include <endian.h>
#include <stdalign.h>
#include <string.h>

#include "dsp/kernels.h"
#include "dsp/polynomial.h"

// One of the two taps that were loaded as a word.
static inline int32_t tap_in(uint32_t word, int which) {
	bool is_high = which == (BYTE_ORDER == LITTLE_ENDIAN);
	return (int32_t)(is_high ? word : word << 16) >> 16;
}

// The weight of a pair's sum, or with parity 1 of its difference over t: a polynomial in t squared.
static inline float weight(size_t parity, size_t pair, float square) {
	float high =
		polynomial_weight(parity + 4, pair) * square + polynomial_weight(parity + 2, pair);
	return high * square + polynomial_weight(parity, pair);
}

static ALWAYS_INLINE void polynomial(float *out, unsigned count, const int16_t *in,
				     uint64_t position, uint64_t step, float scale) {
	// Gathered first, two at a time, so that the arithmetic runs along rows.
	uint32_t words[POLYNOMIAL_PAIRS][DSP_BLOCK];
	uint32_t fraction = (uint32_t)(position - WHOLE_STEP / 2); // signed, it is t
	for (unsigned i = 0; i < count; i++, position += step) {
		for (size_t word = 0; word < POLYNOMIAL_PAIRS; word++) {
			memcpy(&words[word][i], in + (position >> FRACTION_BITS) + 2 * word,
			       sizeof(uint32_t));
		}
	}

	for (unsigned i = 0; i < count; i++, fraction += (uint32_t)step) {
		float t = (float)(int32_t)fraction * 0x1p-32F, square = t * t;
		float even = -0.0F, odd = -0.0F; // adding to -0 can be optimised away
		for (int pair = 0; pair < POLYNOMIAL_PAIRS; pair++) {
			int before = POLYNOMIAL_LEAD - pair, after = POLYNOMIAL_LEAD + 1 + pair;
			int32_t early = tap_in(words[before / 2][i], before % 2);
			int32_t late = tap_in(words[after / 2][i], after % 2);
			even += (float)(late + early) * weight(0, pair, square);
			odd += (float)(late - early) * weight(1, pair, square);
		}
		out[i] = (odd * t + even) * scale;
	}
}

static float dot(const float *a, const float *b, size_t count) {
	float sums[4] = {0};
	for (size_t i = 0; i < count; i += COUNT_OF(sums)) {
		for (size_t lane = 0; lane < COUNT_OF(sums); lane++) {
			sums[lane] += a[i + lane] * b[i + lane];
		}
	}
	return (sums[0] + sums[2]) + (sums[1] + sums[3]);
}

static void sinc(float *out, unsigned count, const float *in, uint64_t position, uint64_t step,
		 const struct sinc *table) {
	for (unsigned i = 0; i < count; i++, position += step) {
		float blend;
		const float *row = sinc_row(table, position, &blend);
		const float *taps = in + (position >> FRACTION_BITS);
		float before = dot(taps, row, table->taps);
		float after = dot(taps, row + table->taps, table->taps);
		out[i] = before + (after - before) * blend;
	}
}

static void filter(float *out, unsigned count, const float *in, const float *taps,
		   unsigned tap_count) {
	enum {
		SPAN = FILTER_GROUP / 2
	}; // as many sums as stay in registers
	for (size_t first = 0; first < count; first += SPAN) {
		float sums[SPAN];
		memcpy(sums, out + first, sizeof(sums));
		for (const float *tap = taps, *from = in + first; tap < taps + tap_count; tap++) {
#pragma GCC unroll 8
			for (size_t i = 0; i < SPAN; i++) {
				sums[i] += *tap * from[i];
			}
			from++;
		}
		memcpy(out + first, sums, sizeof(sums));
	}
}

static ALWAYS_INLINE void mix(const float *restrict source, const struct mix_gain *targets,
			      unsigned target_count) {
	for (unsigned target = 0; target < target_count; target++) {
		struct mix_gain gain = targets[target];
		float slope = (gain.to - gain.from) / DSP_BLOCK;
#pragma GCC unroll 16
		for (int i = 0; i < DSP_BLOCK; i++) {
			gain.plane[i] += source[i] * (gain.from + slope * (float)i);
		}
	}
}

static void polynomial_mix(const int16_t *in, uint64_t position, uint64_t step, float scale,
			   const struct mix_gain *targets, unsigned target_count) {
	alignas(32) float block[DSP_BLOCK];
	polynomial(block, DSP_BLOCK, in, position, step, scale);
	mix(block, targets, target_count);
}

const struct kernels kernels_scalar = {polynomial, sinc, filter, mix, polynomial_mix};
