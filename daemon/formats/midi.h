// MIDI's constants, and a reader for the events that Standard MIDI and XMI files encode alike.
#ifndef FFSND_MIDI_H
#define FFSND_MIDI_H

#include "base/warning.h"
#include "formats/reader.h"

#define MIDI_CHANNELS 16
#define MIDI_DRUM_CHANNEL 9
#define MIDI_VALUES 128
#define MIDI_MAX 127
#define MIDI_CENTRE 64 // also the least value that turns a switch on
#define MIDI_WIDE_MAX 16383
#define MIDI_WIDE_CENTRE 8192
#define MIDI_DEFAULT_VOLUME 100
#define GM2_DRUM_BANK 120
#define GM2_MELODIC_BANK 121
#define XG_FIRST_DRUM_BANK 126

#define MIDI_HIGH_DATA_WARNING "a data byte above 127 loses its top bit"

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
	MIDI_META = 0xff,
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

enum midi_meta {
	META_MARKER = 0x06,
	META_CUE_POINT = 0x07, // games use it as they do a marker
	META_END = 0x2f,
	META_TEMPO = 0x51,
	META_METRE = 0x58,
};

struct midi_event {
	uint8_t status; // without the channel
	uint8_t channel;
	uint8_t data[2];    // a meta event's type is the first
	struct reader body; // of a meta or system-exclusive event
};

// A variable-length number.
uint32_t midi_read_quantity(struct reader *reader);
// Reads what follows the status byte. `warning` may be NULL.
bool midi_read_event(struct reader *reader, uint8_t status, struct midi_event *event,
		     struct warning *warning);

// Whether selecting this bank makes any channel play drum kits. `xg`: after an XG reset.
static inline bool midi_is_drum_bank(unsigned bank, bool xg) {
	return bank == GM2_DRUM_BANK || (xg && bank >= XG_FIRST_DRUM_BANK);
}

// Whether only AIL's drivers know a controller.
static inline bool midi_is_ail_control(unsigned number) {
	return number == CONTROL_AIL_PROTECT || number == CONTROL_AIL_BANK;
}

static inline bool midi_is_meta(const struct midi_event *event, enum midi_meta type) {
	return event->status == MIDI_META && event->data[0] == type;
}

static inline bool midi_is_control(const struct midi_event *event, unsigned number) {
	return event->status == MIDI_CONTROL && event->data[0] == number;
}

#endif
