#include "formats/score/mus.h"

#include <string.h>
#include <sys/param.h>

#define MUS_HERTZ 140
#define HEADER_SIZE 16
#define MUS_DRUM_CHANNEL 15
#define HAS_DELAY 0x80
#define HAS_VELOCITY 0x80
#define FIRST_MODE 10

enum mus_type {
	MUS_KEY_OFF,
	MUS_KEY_ON,
	MUS_BEND,
	MUS_MODE,
	MUS_CONTROL,
	MUS_END = 6,
};

struct mus_channel {
	unsigned number; // in MIDI
	unsigned velocity;
};

// Number 0 is a program change, and from FIRST_MODE on they have no value.
static const uint8_t controls[] = {0, 32, 1, 7, 10, 11, 91, 93, 64, 67, 120, 123, 126, 127, 121};

static struct midi_event read_control(struct reader *events, enum mus_type type,
				      struct warning *warning) {
	unsigned number = reader_u8(events), value = type == MUS_CONTROL ? reader_u8(events) : 0;
	value = MIN(value, MIDI_MAX);
	if (number >= COUNT_OF(controls) || (number >= FIRST_MODE) != (type == MUS_MODE)) {
		if (reader_ok(events)) {
			warning_add(warning, "an unknown controller is ignored");
		}
		return (struct midi_event){0};
	}
	return number == 0 ? (struct midi_event){MIDI_PROGRAM, .data = {value}}
			   : (struct midi_event){MIDI_CONTROL, .data = {controls[number], value}};
}

// Its status is 0 if there is nothing to play.
static struct midi_event read_event(struct reader *events, enum mus_type type,
				    struct mus_channel *channel, struct warning *warning) {
	unsigned first;
	switch (type) {
	case MUS_KEY_OFF:
		return (struct midi_event){MIDI_NOTE_OFF, .data = {reader_u8(events)}};
	case MUS_KEY_ON:
		first = reader_u8(events);
		if (first & HAS_VELOCITY) {
			channel->velocity = reader_u8(events) & MIDI_MAX;
		}
		return (struct midi_event){MIDI_NOTE_ON, .data = {first, channel->velocity}};
	case MUS_BEND:
		first = reader_u8(events);
		return (struct midi_event){MIDI_BEND, .data = {(first & 1) << 6, first >> 1}};
	case MUS_MODE:
	case MUS_CONTROL:
		return read_control(events, type, warning);
	default: // its size is not known, so nothing after it can be read
		reader_fail(events, "an event of the unknown type %u", type);
		return (struct midi_event){0};
	}
}

static void add_events(struct score_builder *builder, struct reader events) {
	struct mus_channel channels[MIDI_CHANNELS];
	for (unsigned i = 0; i < MIDI_CHANNELS; i++) {
		channels[i] = (struct mus_channel){i, MIDI_MAX};
	}
	channels[MUS_DRUM_CHANNEL].number = MIDI_DRUM_CHANNEL;
	channels[MIDI_DRUM_CHANNEL].number = MUS_DRUM_CHANNEL;

	struct fault damage = {0};
	events.fault = &damage;
	while (reader_left(&events) > 0 && builder->fault->code == FAULT_NONE) {
		unsigned head = reader_u8(&events);
		enum mus_type type = head >> 4 & 7;
		if (type == MUS_END) {
			return;
		}
		struct mus_channel *channel = &channels[head % MIDI_CHANNELS];
		struct midi_event event =
			read_event(&events, type, channel, &builder->score->warning);
		if (event.status && reader_ok(&events)) {
			event.channel = channel->number;
			builder_add_midi(builder, builder->end_tick, &event);
		}
		if (head & HAS_DELAY) {
			builder->end_tick += midi_read_quantity(&events);
		}
	}
	reader_fail(&events, "cut short: expected the end of the score");
	builder_note_damage(builder, &damage);
}

// The score's length is not needed, as an event ends it, and it is wrong past 64 KiB.
bool mus_parse(struct score_builder *builder, struct reader file) {
	struct reader header = reader_slice(&file, HEADER_SIZE);
	reader_skip(&header, strlen(MUS_SIGNATURE) + sizeof(uint16_t));
	struct reader place = header;
	unsigned offset = reader_le16(&header);
	if (!reader_ok(&file) || offset < HEADER_SIZE || offset > file.size) {
		return reader_fail(&place, "the score begins at %u, expected %d to %zu", offset,
				   HEADER_SIZE, file.size);
	}
	reader_seek(&file, offset);
	builder->score->format = "mus";
	builder->score->sequence_count = 1;
	builder->tempo.tick_seconds = 1.0 / MUS_HERTZ;
	add_events(builder, file);
	builder_pair_notes(builder);
	return reader_ok(&file);
}
