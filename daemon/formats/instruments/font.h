// A bank of sampled instruments as plain data, in the terms of SoundFont 2, whichever format it
// came from. Nothing changes it once it is loaded, so any number of threads may play it.
#ifndef FFSND_FONT_H
#define FFSND_FONT_H

#include <stdint.h>

#include "base/budget.h"
#include "base/warning.h"

#define FONT_SAMPLE_MARGIN 8   // frames that an interpolator may read on either side of a sample
#define FONT_MODULATORS_MAX 64 // in a zone

struct decoder;

// SoundFont 2's numbers for the parameters of a voice: those that ffsnd itself needs to name.
enum generator_type {
	GENERATOR_START = 0,
	GENERATOR_END = 1,
	GENERATOR_LOOP_START = 2,
	GENERATOR_LOOP_END = 3,
	GENERATOR_START_COARSE = 4,
	GENERATOR_LFO_TO_PITCH = 5,
	GENERATOR_VIBRATO_TO_PITCH = 6,
	GENERATOR_MOD_ENV_TO_PITCH = 7,
	GENERATOR_CUTOFF = 8,
	GENERATOR_RESONANCE = 9,
	GENERATOR_LFO_TO_CUTOFF = 10,
	GENERATOR_MOD_ENV_TO_CUTOFF = 11,
	GENERATOR_END_COARSE = 12,
	GENERATOR_LFO_TO_VOLUME = 13,
	GENERATOR_CHORUS = 15,
	GENERATOR_REVERB = 16,
	GENERATOR_PAN = 17,
	GENERATOR_LFO_DELAY = 21,
	GENERATOR_LFO_RATE,
	GENERATOR_VIBRATO_DELAY,
	GENERATOR_VIBRATO_RATE,
	GENERATOR_MOD_ENV_DELAY,
	GENERATOR_MOD_ENV_ATTACK,
	GENERATOR_MOD_ENV_HOLD,
	GENERATOR_MOD_ENV_DECAY,
	GENERATOR_MOD_ENV_SUSTAIN,
	GENERATOR_MOD_ENV_RELEASE,
	GENERATOR_DELAY = 33,
	GENERATOR_ATTACK,
	GENERATOR_HOLD,
	GENERATOR_DECAY,
	GENERATOR_SUSTAIN,
	GENERATOR_RELEASE,
	GENERATOR_INSTRUMENT = 41,
	GENERATOR_KEY_RANGE = 43,
	GENERATOR_VELOCITY_RANGE,
	GENERATOR_LOOP_START_COARSE,
	GENERATOR_KEY,
	GENERATOR_VELOCITY,
	GENERATOR_ATTENUATION,
	GENERATOR_LOOP_END_COARSE = 50,
	GENERATOR_COARSE_TUNE,
	GENERATOR_FINE_TUNE,
	GENERATOR_SAMPLE,
	GENERATOR_LOOP_MODE,
	GENERATOR_SCALE_TUNE = 56,
	GENERATOR_EXCLUSIVE_CLASS,
	GENERATOR_ROOT_KEY,
	GENERATOR_COUNT,
};

// The values of GENERATOR_LOOP_MODE.
enum font_loop_mode {
	FONT_NO_LOOP = 0,
	FONT_LOOP = 1,
	FONT_LOOP_UNTIL_RELEASE = 3,
};

struct font_generator {
	uint16_t type; // below GENERATOR_COUNT
	float value;
};

// Adds `amount`, times the values of two sources, to a generator. The sources are encoded as in
// SoundFont 2: a controller's number, a direction, a polarity and a curve.
struct font_modulator {
	uint16_t source, amount_source;
	uint16_t generator; // below GENERATOR_COUNT
	float amount;
};

struct font_sample {
	int16_t *data;      // mono; NULL if the sample cannot be played
	uint8_t *low_bytes; // of a 24-bit sample, or NULL
	uint32_t frames, rate;
	uint32_t loop_start, loop_end; // in order, and at most `frames`
	uint8_t root_key;
	int8_t cents;
};

struct font_range {
	bool is_set;
	uint16_t low, high;
};

struct font_zones {
	const struct font_zone *zones;
	size_t count;
	const struct font_zone *global; // the defaults of the others, or NULL
};

// Plays a sample, or an instrument whose zones all play samples, or nothing. The values of a zone
// that plays an instrument are added to those of the instrument's zones.
struct font_zone {
	struct font_range keys, velocities;
	const struct font_sample *sample;
	const struct font_zones *instrument;
	const struct font_generator *generators;
	const struct font_modulator *modulators;
	unsigned generator_count, modulator_count;
};

// What a MIDI channel asks for, and what a preset answers to.
struct patch {
	bool drums;
	bool or_melodic; // in a request for drums: a melodic preset with these very numbers will do
	uint8_t bank, bank_low, program;
	uint8_t ail_bank; // in a request; an XMI's own timbres are in those above 0
};

struct font_preset {
	struct patch patch;
	struct font_zones zones;
};

struct font {
	bool is_dls;
	struct font_preset *presets;
	struct font_sample *samples;
	size_t preset_count, sample_count;
	struct warning warning;

	struct budget *budget;
	size_t reserved;
	struct font_block *blocks;
};

// How well a preset answers a request, from worst to best.
enum font_match {
	MATCH_NONE,
	MATCH_UNMARKED_STANDARD_KIT, // "unmarked": melodic, but in a bank that XG or GM 2 has for
				     // kits
	MATCH_UNMARKED_KIT,
	MATCH_STANDARD_KIT,
	MATCH_OTHER_BANK,
	MATCH_FIRST_PROGRAM,
	MATCH_MELODIC, // see `or_melodic`
	MATCH_PROGRAM, // from here on it is the instrument that was meant
	MATCH_BANK_ZERO,
	MATCH_BANK,
	MATCH_EXACT,
};

// Sets `preset` to the nearest to `patch`, the first among equals, or to NULL.
enum font_match font_find_preset(const struct font *font, struct patch patch,
				 const struct font_preset **preset);

// For parsers: zeroed memory that is counted in the budget, and lasts as long as the font.
void *font_allocate(struct font *font, size_t count, size_t size, struct fault *fault);
// For parsers: decodes the whole recording into `sample`, as mono. Fails only for lack of memory.
bool font_decode_sample(struct font *font, struct decoder *decoder, struct font_sample *sample,
			struct fault *fault);
// For parsers: a loop point that lies outside the sample becomes the sample's start or end.
void font_set_loop(struct font *font, struct font_sample *sample, int64_t start, int64_t end);
void font_free(struct font *font);

#endif
