// A bank of FM timbres for the OPL: AIL's .AD and .OPL files, or DMX's GENMIDI, bare or in a WAD.
#ifndef FFSND_OPL_BANK_H
#define FFSND_OPL_BANK_H

#include "base/budget.h"
#include "formats/input.h"
#include "formats/midi.h"

#define OPL_DRUM_BANK 127 // by key

// The driver that a bank was made for, and whose rules it is played by.
enum opl_rules {
	OPL_AIL,
	OPL_DMX,
};

// The values of its five registers.
struct opl_operator {
	uint8_t character, level, attack_decay, sustain_release, waveform;
};

// What one of the chip's voices plays.
struct opl_pair {
	struct opl_operator modulator, carrier;
	uint8_t connection; // feedback, and whether the two are added
	int16_t transpose;  // semitones
};

// Two pairs are one voice of four operators in AIL, and two voices in DMX.
struct opl_timbre {
	uint8_t pair_count; // 0: the bank has no such timbre
	bool has_fixed_note;
	uint8_t fixed_note; // in AIL, that of any timbre played as a drum
	int8_t detune;      // of DMX's second voice, in 32nds of a semitone
	struct opl_pair pairs[2];
};

struct opl_bank {
	enum opl_rules rules;
	bool has_four_operators;
	struct opl_timbre *banks[MIDI_VALUES]; // each of MIDI_VALUES timbres, or NULL
	struct warning warning;                // what was untidy in the file
	struct budget *budget;
};

bool opl_bank_recognise(const struct input *input);
// On failure there is nothing to free. The message does not name the file.
bool opl_bank_load(struct opl_bank *bank, const struct input *input, struct budget *budget,
		   struct fault *fault);
void opl_bank_free(struct opl_bank *bank);
// NULL if there is none. Both numbers are below MIDI_VALUES.
const struct opl_timbre *opl_bank_find(const struct opl_bank *bank, unsigned number,
				       unsigned patch);

#endif
