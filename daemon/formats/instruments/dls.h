// A DLS instrument bank as plain data.
#ifndef FFSND_DLS_H
#define FFSND_DLS_H

#include <stdint.h>

#include "base/budget.h"

#define DLS_FILE_MAX (1 << 30)

// What a region's articulation sets. A time of t lasts 2^(t/1200) seconds, and a rate of r is
// 8.176 * 2^(r/1200) Hz. Pitches are cents, levels 0.1 dB, and sustains and the pan 0.1 %.
enum dls_setting {
	DLS_LEVEL,
	DLS_PITCH,
	DLS_PAN,
	DLS_CUTOFF,
	DLS_RESONANCE,

	DLS_DELAY,
	DLS_ATTACK,
	DLS_HOLD,
	DLS_DECAY,
	DLS_SUSTAIN,
	DLS_RELEASE,
	DLS_VELOCITY_TO_ATTACK,
	DLS_KEY_TO_DECAY,

	DLS_SWEEP_DELAY, // the second envelope
	DLS_SWEEP_ATTACK,
	DLS_SWEEP_HOLD,
	DLS_SWEEP_DECAY,
	DLS_SWEEP_SUSTAIN,
	DLS_SWEEP_RELEASE,
	DLS_VELOCITY_TO_SWEEP_ATTACK,
	DLS_KEY_TO_SWEEP_DECAY,
	DLS_SWEEP_TO_PITCH,
	DLS_SWEEP_TO_CUTOFF,

	DLS_LFO_RATE,
	DLS_LFO_DELAY,
	DLS_LFO_TO_PITCH,
	DLS_LFO_TO_LEVEL,
	DLS_LFO_TO_CUTOFF,
	DLS_WHEEL_LFO_TO_PITCH, // with the modulation wheel at its top
	DLS_WHEEL_LFO_TO_LEVEL,

	DLS_VIBRATO_RATE,
	DLS_VIBRATO_DELAY,
	DLS_VIBRATO_TO_PITCH,
	DLS_WHEEL_VIBRATO_TO_PITCH,
	DLS_SETTING_COUNT,
};

// How a wave is played.
struct dls_sampling {
	unsigned unity_key;
	int cents;
	float gain_db;
	uint32_t loop_start, loop_end; // no loop when the end is 0
	bool loop_ends_on_release;
};

struct dls_wave {
	int16_t *samples; // mono, with DLS_WAVE_MARGIN silent frames on either side
	uint32_t frames, rate;
	struct dls_sampling sampling;
};
#define DLS_WAVE_MARGIN 8

struct dls_region {
	unsigned key_low, key_high, velocity_low, velocity_high;
	unsigned key_group; // unless 0, a note cuts off the others of its group
	const struct dls_wave *wave;
	struct dls_sampling sampling;
	float settings[DLS_SETTING_COUNT];
};

struct patch {
	bool drums;
	uint8_t bank, bank_low, program;
};

struct dls_instrument {
	struct patch patch;
	size_t first_region, region_count;
};

struct dls {
	struct dls_instrument *instruments;
	struct dls_region *regions;
	struct dls_wave *waves;
	size_t instrument_count, region_count, wave_count;

	struct budget *budget;
	size_t reserved;
};

// The bank keeps nothing of `bytes`. On failure there is nothing to free.
bool dls_parse(struct dls *dls, const uint8_t *bytes, size_t size, struct budget *budget,
	       struct fault *fault);
void dls_free(struct dls *dls);

#endif
