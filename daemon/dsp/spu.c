#include "dsp/spu.h"

#include "common/util.h"

#define CONSOLE_RATE 48000.0F
#define REGISTER_ONE 32768.0F
#define INPUT_GAIN (-1.0F) // vLIN and vRIN, the same in every preset

// The 39-tap resampling filter is symmetric. Its odd taps are 0, but for the middle one.
static const float even_taps[] = {-1, 2, -10, 35, -103, 266, -616, 1332, -2960, 10246};
#define MIDDLE_TAP 0.5F
#define MIDDLE_TICKS 9 // the middle tap is this many ticks and one frame back

// Ticks at this rate for each tick of the console. The floor keeps neighbouring addresses apart.
static float time_scale(unsigned rate) {
	return fmaxf((float)rate / CONSOLE_RATE, 1.0F / SPU_ADDRESS_TICKS);
}

static unsigned ticks(unsigned address, float scale) {
	return (unsigned)lroundf((float)(address * SPU_ADDRESS_TICKS) * scale);
}

static float gain(uint16_t value) {
	return (float)(int16_t)value / REGISTER_ONE;
}

// No preset reads past its highest write, so any ring that holds that address sounds the same.
static unsigned ring_size(unsigned highest) {
	unsigned size = 1;
	while (size <= highest) {
		size *= 2;
	}
	return size;
}

size_t spu_memory_floats(unsigned rate) {
	return ring_size(ticks(SPU_ADDRESS_MAX, time_scale(rate)));
}

static void place_side(struct spu_side *side, const struct spu_addresses *own,
		       const struct spu_addresses *other, const uint16_t *allpass_delays,
		       float scale) {
	side->same = ticks(own->same, scale);
	side->same_source = ticks(own->same_source, scale);
	side->cross = ticks(own->cross, scale);
	side->cross_source = ticks(other->cross_source, scale);
	for (unsigned i = 0; i < SPU_COMBS; i++) {
		side->combs[i] = ticks(own->combs[i], scale);
	}
	for (unsigned i = 0; i < SPU_ALLPASSES; i++) {
		side->allpasses[i] = ticks(own->allpasses[i], scale);
		side->allpass_sources[i] = ticks(own->allpasses[i] - allpass_delays[i], scale);
	}
}

void spu_start(struct spu *spu, float *memory, unsigned rate, enum spu_preset preset,
	       unsigned delay, unsigned feedback) {
	struct spu_registers registers = spu_preset_registers(preset, delay, feedback);
	float scale = time_scale(rate);
	*spu = (struct spu){
		.ring = memory,
		.gains.damping = 1 - powf(1 - gain(registers.damping), 1 / scale),
		.gains.wall = gain(registers.wall),
	};
	for (unsigned i = 0; i < SPU_COMBS; i++) {
		spu->gains.combs[i] = gain(registers.combs[i]);
	}
	for (unsigned i = 0; i < SPU_ALLPASSES; i++) {
		spu->gains.allpasses[i] = gain(registers.allpasses[i]);
	}
	struct spu_side *left = &spu->sides[0], *right = &spu->sides[1];
	place_side(left, &registers.left, &registers.right, registers.allpass_delays, scale);
	place_side(right, &registers.right, &registers.left, registers.allpass_delays, scale);

	unsigned size = ring_size(left->same > left->cross ? left->same : left->cross);
	memset(memory, 0, size * sizeof(float));
	spu->mask = size - 1;
	// Each side has half of the ring, and a tick is two frames.
	spu->longest_gap = left->same + 2 * PLANE_FRAMES;
}

// The even taps over a block of ticks, which has SPU_HISTORY more before it.
static void filter_even(float *restrict out, const float *restrict history, float scale) {
	memset(out, 0, SPU_TICKS * sizeof(float));
	for (unsigned tap = 0; tap < COUNT_OF(even_taps); tap++) {
		float weight = even_taps[tap] * scale / REGISTER_ONE;
		const float *early = history + tap, *late = history + SPU_HISTORY - tap;
		for (int i = 0; i < SPU_TICKS; i++) {
			out[i] += weight * (early[i] + late[i]);
		}
	}
}

static void keep_history(float *history) {
	memcpy(history, history + SPU_TICKS, SPU_HISTORY * sizeof(float));
}

static void halve_rate(struct spu_side *side, const float *in, float *out) {
	for (size_t i = 0; i < SPU_TICKS; i++) {
		side->even_in[SPU_HISTORY + i] = in[2 * i];
		side->odd_in[SPU_HISTORY + i] = in[2 * i + 1];
	}
	filter_even(out, side->even_in, 1);
	for (int i = 0; i < SPU_TICKS; i++) {
		out[i] += MIDDLE_TAP * side->odd_in[SPU_HISTORY - MIDDLE_TICKS - 1 + i];
	}
	keep_history(side->even_in);
	keep_history(side->odd_in);
}

static void double_rate(struct spu_side *side, float *out) {
	float even[SPU_TICKS];
	filter_even(even, side->out, 2);
	for (size_t i = 0; i < SPU_TICKS; i++) {
		out[2 * i] = even[i];
		out[2 * i + 1] = 2 * MIDDLE_TAP * side->out[SPU_HISTORY - MIDDLE_TICKS + i];
	}
	keep_history(side->out);
}

static inline float *cell(const struct spu *spu, unsigned address) {
	return &spu->ring[(spu->position + address) & spu->mask];
}

static inline void reflect(const struct spu *spu, unsigned address, unsigned source, float in) {
	float last = *cell(spu, address - 1);
	float reflected = in + spu->gains.wall * *cell(spu, source);
	*cell(spu, address) = last + spu->gains.damping * (reflected - last);
}

static inline float tick(const struct spu *spu, const struct spu_side *side, float in) {
	reflect(spu, side->same, side->same_source, in);
	reflect(spu, side->cross, side->cross_source, in);
	float sound = 0;
	for (unsigned i = 0; i < SPU_COMBS; i++) {
		sound += spu->gains.combs[i] * *cell(spu, side->combs[i]);
	}
	for (unsigned i = 0; i < SPU_ALLPASSES; i++) {
		float delayed = *cell(spu, side->allpass_sources[i]);
		float stored = sound - spu->gains.allpasses[i] * delayed;
		*cell(spu, side->allpasses[i]) = stored;
		sound = delayed + spu->gains.allpasses[i] * stored;
	}
	return sound;
}

void spu_run(struct spu *spu, plane in[2], plane out[2]) {
	float slow[2][SPU_TICKS];
	for (unsigned side = 0; side < 2; side++) {
		halve_rate(&spu->sides[side], in[side], slow[side]);
	}
	for (unsigned i = 0; i < SPU_TICKS; i++, spu->position++) {
		for (unsigned side = 0; side < 2; side++) {
			spu->sides[side].out[SPU_HISTORY + i] =
				tick(spu, &spu->sides[side], INPUT_GAIN * slow[side][i]);
		}
	}
	for (unsigned side = 0; side < 2; side++) {
		double_rate(&spu->sides[side], out[side]);
	}
}
