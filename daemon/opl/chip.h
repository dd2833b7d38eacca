// libadplug's Nuked OPL3, with its registers addressed by voice.
#ifndef FFSND_OPL_CHIP_H
#define FFSND_OPL_CHIP_H

#include <adplug/nukedopl.h>

#include "opl/opl.h"

#define OPL2_VOICES 9
#define OPL3_VOICES 18

enum chip_register {
	// One for the chip.
	REGISTER_TEST = 0x01,
	REGISTER_NOTE_SELECT = 0x08,
	REGISTER_DEPTH = 0xbd,
	REGISTER_FOUR_OPERATORS = 0x104,
	REGISTER_OPL3 = 0x105,
	// One for each operator.
	REGISTER_CHARACTER = 0x20,
	REGISTER_LEVEL = 0x40,
	REGISTER_ATTACK_DECAY = 0x60,
	REGISTER_SUSTAIN_RELEASE = 0x80,
	REGISTER_WAVEFORM = 0xe0,
	// One for each voice.
	REGISTER_PITCH = 0xa0,
	REGISTER_KEY = 0xb0,
	REGISTER_CONNECTION = 0xc0,
};

#define TEST_WAVEFORMS 0x20
#define CHARACTER_VIBRATO 0x40
#define LEVEL_SILENT 0x3f // also the mask of the attenuation
#define CONNECTION_ADDITIVE 0x01
#define CONNECTION_LEFT 0x10
#define CONNECTION_RIGHT 0x20

// It points into itself, so it is never copied.
struct chip {
	opl3_chip core;
	bool is_opl3;              // else it is left as it starts, an OPL2
	uint8_t keys[OPL3_VOICES]; // REGISTER_KEY, as last written
	uint32_t keyed;            // a bit for each voice whose key has moved since the last frame

	int16_t block[OPL_BLOCK][2];
	unsigned made;           // frames of `block`
	unsigned blocks_to_mute; // counts down from the last sound
};

// `chip` is all zeros.
void chip_init(struct chip *chip, bool is_opl3);
void chip_write(struct chip *chip, enum chip_register address, unsigned value);
void chip_write_voice(struct chip *chip, unsigned voice, enum chip_register base, unsigned value);
void chip_write_operators(struct chip *chip, unsigned voice, enum chip_register base,
			  unsigned modulator, unsigned carrier);
// The envelopes and the waveforms, which no controller changes.
void chip_write_shapes(struct chip *chip, unsigned voice, const struct opl_pair *pair);
// Holds the key down, at a MIDI note that may have a fraction. AIL rounds the chip's F-number, and
// DMX cuts it short.
void chip_press(struct chip *chip, unsigned voice, double note, double (*to_whole)(double));
void chip_release(struct chip *chip, unsigned voice);
void chip_render(struct chip *chip, float stereo[2 * OPL_BLOCK]);

// Moves a pitch by whole octaves into 0 to 8 octaves, less one step.
int chip_fold_pitch(int pitch, int octave_steps);

#endif
