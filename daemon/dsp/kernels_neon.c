// The kernels of kernels.h with NEON, for 64-bit Arm.
#include <arm_neon.h>
#include <stdalign.h>

#include "dsp/coefficients.h"
#include "dsp/kernels.h"

#define LANES 4

static const float lane_numbers[LANES] = {0, 1, 2, 3};

static inline float32x4_t term(size_t order, const float32x4_t pairs[POLYNOMIAL_PAIRS]) {
	const float *weights = &polynomial_weights[order * POLYNOMIAL_PAIRS];
	float32x4_t sum = vmulq_n_f32(pairs[0], weights[0]);
	return vfmaq_n_f32(vfmaq_n_f32(sum, pairs[1], weights[1]), pairs[2], weights[2]);
}

// Gives a vector for each tap, with an output in each lane.
static inline void load_taps(int16x4_t taps[2 * POLYNOMIAL_PAIRS], const int16_t *in,
			     uint64_t position, uint64_t step) {
	int16x8_t rows[LANES];
	for (size_t lane = 0; lane < LANES; lane++, position += step) {
		rows[lane] = vld1q_s16(in + (position >> FRACTION_BITS));
	}
	int16x8x2_t even = vzipq_s16(rows[0], rows[2]), odd = vzipq_s16(rows[1], rows[3]);
	int16x8_t twos[] = {vzip1q_s16(even.val[0], odd.val[0]),
			    vzip2q_s16(even.val[0], odd.val[0]),
			    vzip1q_s16(even.val[1], odd.val[1])};
	for (size_t i = 0; i < COUNT_OF(twos); i++) {
		taps[2 * i] = vget_low_s16(twos[i]);
		taps[2 * i + 1] = vget_high_s16(twos[i]);
	}
}

static inline float32x4_t interpolate(const int16_t *in, uint64_t position, uint64_t step,
				      float32x4_t t) {
	int16x4_t taps[2 * POLYNOMIAL_PAIRS];
	load_taps(taps, in, position, step);
	float32x4_t pairs[2][POLYNOMIAL_PAIRS];
	for (int pair = 0; pair < POLYNOMIAL_PAIRS; pair++) {
		int16x4_t early = taps[POLYNOMIAL_LEAD - pair];
		int16x4_t late = taps[POLYNOMIAL_LEAD + 1 + pair];
		pairs[0][pair] = vcvtq_f32_s32(vaddl_s16(late, early));
		pairs[1][pair] = vcvtq_f32_s32(vsubl_s16(late, early));
	}
	float32x4_t sum = term(POLYNOMIAL_ORDERS - 1, pairs[1]);
	for (size_t order = POLYNOMIAL_ORDERS - 1; order-- > 0;) {
		sum = vfmaq_f32(term(order, pairs[order % 2]), sum, t);
	}
	return sum;
}

static ALWAYS_INLINE void polynomial(float *out, unsigned count, const int16_t *in,
				     uint64_t position, uint64_t step, float scale) {
	uint32x4_t offsets = vmulq_n_u32(vcvtq_u32_f32(vld1q_f32(lane_numbers)), (uint32_t)step);
	for (; count >= LANES; count -= LANES, out += LANES, position += step * LANES) {
		// Minus a half, the fraction is a signed integer that wraps correctly on overflow.
		uint32x4_t fractions =
			vaddq_u32(vdupq_n_u32((uint32_t)(position - WHOLE_STEP / 2)), offsets);
		float32x4_t t = vcvtq_n_f32_s32(vreinterpretq_s32_u32(fractions), FRACTION_BITS);
		vst1q_f32(out, vmulq_n_f32(interpolate(in, position, step, t), scale));
	}
	if (count > 0) {
		kernels_scalar.polynomial(out, count, in, position, step, scale);
	}
}

static void sinc(float *out, unsigned count, const float *in, uint64_t position, uint64_t step,
		 const struct sinc *table) {
	for (unsigned i = 0; i < count; i++, position += step) {
		float blend;
		const float *row = sinc_row(table, position, &blend), *next = row + table->taps;
		const float *taps = in + (position >> FRACTION_BITS);
		float32x4_t before = vdupq_n_f32(0), after = before;
		for (size_t tap = 0; tap < table->taps; tap += LANES) {
			float32x4_t samples = vld1q_f32(taps + tap);
			before = vfmaq_f32(before, samples, vld1q_f32(row + tap));
			after = vfmaq_f32(after, samples, vld1q_f32(next + tap));
		}
		out[i] = vaddvq_f32(vfmaq_n_f32(before, vsubq_f32(after, before), blend));
	}
}

static void filter(float *out, unsigned count, const float *in, const float *taps,
		   unsigned tap_count) {
	for (size_t first = 0; first < count; first += FILTER_GROUP) {
		float32x4_t sums[FILTER_GROUP / LANES];
		for (size_t i = 0; i < COUNT_OF(sums); i++) {
			sums[i] = vld1q_f32(out + first + i * LANES);
		}
		for (size_t tap = 0; tap < tap_count; tap++) {
			for (size_t i = 0; i < COUNT_OF(sums); i++) {
				sums[i] = vfmaq_n_f32(sums[i],
						      vld1q_f32(in + first + tap + i * LANES),
						      taps[tap]);
			}
		}
		for (size_t i = 0; i < COUNT_OF(sums); i++) {
			vst1q_f32(out + first + i * LANES, sums[i]);
		}
	}
}

static ALWAYS_INLINE void mix(const float *source, const struct mix_gain *targets,
			      unsigned target_count) {
	for (unsigned target = 0; target < target_count; target++) {
		struct mix_gain ramp = targets[target];
		float slope = (ramp.to - ramp.from) / DSP_BLOCK;
		for (int i = 0; i < DSP_BLOCK; i += LANES) {
			float32x4_t frames =
				vaddq_f32(vld1q_f32(lane_numbers), vdupq_n_f32((float)i));
			float32x4_t gain = vfmaq_n_f32(vdupq_n_f32(ramp.from), frames, slope);
			vst1q_f32(ramp.plane + i, vfmaq_f32(vld1q_f32(ramp.plane + i),
							    vld1q_f32(source + i), gain));
		}
	}
}

static void polynomial_mix(const int16_t *in, uint64_t position, uint64_t step, float scale,
			   const struct mix_gain *targets, unsigned target_count) {
	alignas(32) float block[DSP_BLOCK];
	polynomial(block, DSP_BLOCK, in, position, step, scale);
	mix(block, targets, target_count);
}

const struct kernels kernels_neon = {polynomial, sinc, filter, mix, polynomial_mix};
