// A reader for the events that Standard MIDI and XMI files encode alike.
#ifndef FFSND_MIDI_H
#define FFSND_MIDI_H

#include "base/midi.h"
#include "base/warning.h"
#include "formats/reader.h"

#define GM2_DRUM_BANK 120
#define GM2_MELODIC_BANK 121
#define XG_FIRST_DRUM_BANK 126

#define MIDI_HIGH_DATA_WARNING "a data byte above 127 loses its top bit"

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
