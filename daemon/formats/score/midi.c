#include "formats/score/midi.h"

#define QUANTITY_SIZE_MAX 4

uint32_t midi_read_quantity(struct reader *reader) {
	uint32_t number = 0;
	for (unsigned i = 0; i < QUANTITY_SIZE_MAX; i++) {
		uint8_t byte = reader_u8(reader);
		number = number << 7 | (byte & MIDI_MAX);
		if (byte <= MIDI_MAX) {
			return number;
		}
	}
	reader_fail(reader, "a number goes on for more than %d bytes", QUANTITY_SIZE_MAX);
	return 0;
}

static uint8_t read_data(struct reader *reader) {
	struct reader before = *reader;
	uint8_t byte = reader_u8(reader);
	if (byte > MIDI_MAX) {
		reader_fail(&before, "expected a data byte, found 0x%02x", byte);
	}
	return byte & MIDI_MAX;
}

bool midi_read_event(struct reader *reader, uint8_t status, struct midi_event *event) {
	*event = (struct midi_event){.status = status};
	if (status < MIDI_SYSEX) {
		event->status = status & 0xf0;
		event->channel = status & 0x0f;
		event->data[0] = read_data(reader);
		if (event->status != MIDI_PROGRAM && event->status != MIDI_PRESSURE) {
			event->data[1] = read_data(reader);
		}
		return reader_ok(reader);
	}
	if (status == MIDI_META) {
		event->data[0] = reader_u8(reader);
	} else if (status != MIDI_SYSEX && status != MIDI_SYSEX_END) {
		return reader_fail(reader, "status 0x%02x has no place in a file", status);
	}
	event->body = reader_slice(reader, midi_read_quantity(reader));
	return reader_ok(reader);
}
