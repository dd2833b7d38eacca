// The reference kernels. Their loops are shaped so that a compiler can vectorise them.
#include <string.h>

#include "dsp/coefficients.h"
#include "dsp/kernels.h"

static void polynomial(float *out, unsigned count, const int16_t *in, uint64_t position,
		       uint64_t step, float scale) {
	int16_t taps[DSP_BLOCK][8];
	uint32_t fraction = (uint32_t)position;
	for (unsigned i = 0; i < count; i++, position += step) {
		memcpy(taps[i], in + (position >> FRACTION_BITS), sizeof(taps[i]));
	}

	for (unsigned i = 0; i < count; i++, fraction += (uint32_t)step) {
		float t = (float)(int32_t)(fraction >> 1) * 0x1p-31F - 0.5F;
		float pairs[2][POLYNOMIAL_PAIRS];
		for (int pair = 0; pair < POLYNOMIAL_PAIRS; pair++) {
			float early = taps[i][POLYNOMIAL_LEAD - pair];
			float late = taps[i][POLYNOMIAL_LEAD + 1 + pair];
			pairs[0][pair] = late + early;
			pairs[1][pair] = late - early;
		}
		float sum = 0;
		for (size_t order = POLYNOMIAL_ORDERS; order-- > 0;) {
			const float *weights = &polynomial_weights[order * POLYNOMIAL_PAIRS];
			const float *pair = pairs[order % 2];
			sum = sum * t +
			      (weights[0] * pair[0] + weights[1] * pair[1] + weights[2] * pair[2]);
		}
		out[i] = sum * scale;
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

static void mix(const float *restrict source, const struct mix_gain *targets,
		unsigned target_count) {
	for (unsigned target = 0; target < target_count; target++) {
		struct mix_gain gain = targets[target];
		float slope = (gain.to - gain.from) / DSP_BLOCK;
		for (int i = 0; i < DSP_BLOCK; i++) {
			gain.plane[i] += source[i] * (gain.from + slope * (float)i);
		}
	}
}

const struct kernels kernels_scalar = {polynomial, sinc, filter, mix};
