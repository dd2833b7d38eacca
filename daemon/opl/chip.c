#include "opl/chip.h"

#include <math.h>
#include <sys/param.h>

#define SECOND_SET 0x100 // of registers, for the voices that the OPL3 added
#define CARRIER_OFFSET 3
#define KEY_DOWN 0x20
#define F_NUMBER_MAX 1023
#define OCTAVES 8
#define FULL_SCALE 32768.0F

// A silent operator gives 0 or -1, so an idle chip hums, but never above zero. That is muted, for
// rests to be silent and tails to end. The wait is longer than half a period of the lowest note.
#define HUM_MIN (-2 * OPL3_VOICES)
#define HUM_BLOCKS 64

void chip_init(struct chip *chip, bool is_opl3) {
	chip->is_opl3 = is_opl3;
	OPL3_Reset(&chip->core, OPL_RATE);
	chip_write(chip, REGISTER_TEST, TEST_WAVEFORMS);
	chip_write(chip, REGISTER_OPL3, is_opl3);
}

void chip_write(struct chip *chip, enum chip_register address, unsigned value) {
	OPL3_WriteReg(&chip->core, address, value);
}

static void make_frame(struct chip *chip) {
	OPL3_Generate(&chip->core, chip->block[chip->made++]);
	chip->keyed = 0;
}

// Later versions of the core see a key once a frame, and would miss a release and a press in one.
static void move_key(struct chip *chip, unsigned voice) {
	if (chip->keyed >> voice & 1 && chip->made < OPL_BLOCK) {
		make_frame(chip);
	}
	chip->keyed |= 1U << voice;
}

void chip_write_voice(struct chip *chip, unsigned voice, enum chip_register base, unsigned value) {
	if (base == REGISTER_KEY) {
		if ((chip->keys[voice] ^ value) & KEY_DOWN) {
			move_key(chip, voice);
		}
		chip->keys[voice] = value;
	}
	chip_write(chip, voice / OPL2_VOICES * SECOND_SET + base + voice % OPL2_VOICES, value);
}

void chip_write_operators(struct chip *chip, unsigned voice, enum chip_register base,
			  unsigned modulator, unsigned carrier) {
	unsigned index = voice % OPL2_VOICES; // three voices to each eight addresses
	unsigned address = voice / OPL2_VOICES * SECOND_SET + base + index / 3 * 8 + index % 3;
	chip_write(chip, address, modulator);
	chip_write(chip, address + CARRIER_OFFSET, carrier);
}

void chip_write_shapes(struct chip *chip, unsigned voice, const struct opl_pair *pair) {
	const struct opl_operator *modulator = &pair->modulator, *carrier = &pair->carrier;
	chip_write_operators(chip, voice, REGISTER_ATTACK_DECAY, modulator->attack_decay,
			     carrier->attack_decay);
	chip_write_operators(chip, voice, REGISTER_SUSTAIN_RELEASE, modulator->sustain_release,
			     carrier->sustain_release);
	chip_write_operators(chip, voice, REGISTER_WAVEFORM, modulator->waveform,
			     carrier->waveform);
}

// Both drivers take the lowest block that holds the note, which key scaling makes audible. A note
// above the highest block sounds an octave down.
void chip_press(struct chip *chip, unsigned voice, double note, double (*to_whole)(double)) {
	double number = 440 * exp2((note - 69) / 12) * (1 << 20) / OPL_RATE;
	unsigned block = 0;
	for (; to_whole(number) > F_NUMBER_MAX; block++) {
		number /= 2;
	}
	unsigned pitch = MIN(block, OCTAVES - 1) << 10 | (unsigned)to_whole(number);
	chip_write_voice(chip, voice, REGISTER_PITCH, pitch & 0xff);
	chip_write_voice(chip, voice, REGISTER_KEY, KEY_DOWN | pitch >> 8);
}

void chip_release(struct chip *chip, unsigned voice) {
	chip_write_voice(chip, voice, REGISTER_KEY, chip->keys[voice] & ~KEY_DOWN);
}

void chip_render(struct chip *chip, float stereo[2 * OPL_BLOCK]) {
	while (chip->made < OPL_BLOCK) {
		make_frame(chip);
	}
	chip->made = 0;
	chip->blocks_to_mute -= chip->blocks_to_mute > 0;
	for (unsigned i = 0; i < 2 * OPL_BLOCK; i++) {
		// The core's right side is a frame late. An OPL2 has one output.
		int sample = chip->block[i / 2][chip->is_opl3 ? i % 2 : 0];
		if (sample > 0 || sample < HUM_MIN) {
			chip->blocks_to_mute = HUM_BLOCKS;
		}
		stereo[i] = chip->blocks_to_mute ? (float)sample / FULL_SCALE : 0;
	}
}

int chip_fold_pitch(int pitch, int octave_steps) {
	if (pitch < 0) {
		return (pitch % octave_steps + octave_steps) % octave_steps;
	}
	return MIN(pitch, (OCTAVES - 1) * octave_steps + pitch % octave_steps);
}
