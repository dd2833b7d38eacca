// The numbers of MIDI's messages.
#ifndef FFSND_BASE_MIDI_H
#define FFSND_BASE_MIDI_H

#include <stdbool.h>

#define MIDI_CHANNELS 16
#define MIDI_DRUM_CHANNEL 9
#define MIDI_VALUES 128
#define MIDI_MAX 127
#define MIDI_CENTRE 64 // also the least value that turns a switch on
#define MIDI_WIDE_MAX 16383
#define MIDI_WIDE_CENTRE 8192
#define MIDI_DEFAULT_VOLUME 100
#define MIDI_DEFAULT_BEND_SEMITONES 2
#define MIDI_MESSAGE_MAX 2000 // bytes; a longer message might not fit a PipeWire port's buffer

enum midi_status {
	MIDI_NOTE_OFF = 0x80,
	MIDI_NOTE_ON = 0x90,
	MIDI_KEY_PRESSURE = 0xa0,
	MIDI_CONTROL = 0xb0,
	MIDI_PROGRAM = 0xc0,
	MIDI_PRESSURE = 0xd0,
	MIDI_BEND = 0xe0,
	MIDI_SYSEX = 0xf0,
	MIDI_TIME_CODE = 0xf1,
	MIDI_SONG_POSITION = 0xf2,
	MIDI_SONG_SELECT = 0xf3,
	MIDI_SYSEX_END = 0xf7,
	MIDI_META = 0xff, // in a file
	MIDI_RESET = 0xff,
};

enum midi_control {
	CONTROL_BANK = 0,
	CONTROL_MODULATION = 1,
	CONTROL_DATA = 6,
	CONTROL_VOLUME = 7,
	CONTROL_BALANCE = 8,
	CONTROL_PAN = 10,
	CONTROL_EXPRESSION = 11,
	CONTROL_BANK_LOW = 32,
	CONTROL_DATA_LOW = 38,
	CONTROL_EXPRESSION_LOW = 43,
	CONTROL_SUSTAIN = 64,
	CONTROL_PORTAMENTO = 65,
	CONTROL_SOSTENUTO = 66,
	CONTROL_SOFT = 67,
	CONTROL_SOUND_FIRST = 70,
	CONTROL_SOUND_LAST = 79,
	CONTROL_GLIDE_FROM = 84,
	CONTROL_REVERB = 91,
	CONTROL_DATA_UP = 96,
	CONTROL_NRPN_LOW = 98,
	CONTROL_NRPN = 99,
	CONTROL_RPN_LOW = 100,
	CONTROL_RPN = 101,
	CONTROL_AIL_PROTECT = 112, // the channel's voices are not stolen
	CONTROL_AIL_BANK = 114,
	CONTROL_SOUND_OFF = 120,
	CONTROL_RESET = 121,
	CONTROL_NOTES_OFF = 123,
};

// Registered parameters.
enum midi_parameter {
	RPN_BEND_RANGE,
	RPN_FINE_TUNE,
	RPN_COARSE_TUNE,
	RPN_TUNING_PROGRAM,
	RPN_COUNT,
};

// Whether a controller is a step in some other message, and no setting of its own.
static inline bool midi_is_step_control(unsigned number) {
	return number == CONTROL_DATA || number == CONTROL_DATA_LOW ||
	       number == CONTROL_GLIDE_FROM || (number >= CONTROL_DATA_UP && number <= CONTROL_RPN);
}

#endif
