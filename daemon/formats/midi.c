#include "formats/midi.h"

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

static uint8_t read_data(struct reader *reader, struct warning *warning) {
	uint8_t byte = reader_u8(reader);
	if (byte > MIDI_MAX) {
		warning_add(warning, MIDI_HIGH_DATA_WARNING);
	}
	return byte & MIDI_MAX;
}

static size_t system_data_size(uint8_t status) {
	if (status == MIDI_SONG_POSITION) {
		return 2;
	}
	return status == MIDI_TIME_CODE || status == MIDI_SONG_SELECT;
}

bool midi_read_event(struct reader *reader, uint8_t status, struct midi_event *event,
		     struct warning *warning) {
	*event = (struct midi_event){.status = status};
	if (status < MIDI_SYSEX) {
		event->status = status & 0xf0;
		event->channel = status & 0x0f;
		event->data[0] = read_data(reader, warning);
		if (event->status != MIDI_PROGRAM && event->status != MIDI_PRESSURE) {
			event->data[1] = read_data(reader, warning);
		}
		return reader_ok(reader);
	}
	if (status == MIDI_META) {
		event->data[0] = reader_u8(reader);
	} else if (status != MIDI_SYSEX && status != MIDI_SYSEX_END) {
		warning_add(warning, "a system message that has no place in a file is ignored");
		return reader_skip(reader, system_data_size(status));
	}
	// End of Track has no body, so a file that lacks or garbles its length loses nothing.
	if (midi_is_meta(event, META_END)) {
		if (reader_left(reader) == 0 || reader_u8(reader) != 0) {
			warning_add(warning, "a malformed End of Track");
		}
		return true;
	}
	event->body = reader_slice(reader, midi_read_quantity(reader));
	return reader_ok(reader);
}
