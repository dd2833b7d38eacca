#include "formats/score/sq.h"

#include <sys/param.h>

#include "formats/sony_chunk.h"

#define NO_DELTA 0x80 // in a data byte: the next event follows at once
#define PAIRS_HEADER_SIZE 12

// The values of controller 99.
enum nrpn {
	NRPN_LOOP_START,
	NRPN_LOOP_END,
	NRPN_NONE = MIDI_MAX,
};

struct track {
	struct score_builder *builder;
	struct reader events;
	struct reader pairs; // of a status and a key, for notes that are stored in short
	double tick;
	uint8_t status;
	bool has_delta;
	struct {
		uint8_t nrpn, loop_id;
	} channels[MIDI_CHANNELS];
	// By id. A start has a placeholder for each loop that may come back to it.
	struct loop_start {
		size_t after;   // the index of the event that follows those; 0 if there is none
		unsigned depth; // of the loops that have been closed since
	} starts[MIDI_VALUES];
};

static void start_loop(struct track *track, unsigned id) {
	for (unsigned i = 0; i < SCORE_LOOP_DEPTH; i++) {
		builder_add(track->builder, RANK_PLAIN,
			    (struct score_event){.time = track->tick, .kind = SCORE_NOTHING});
	}
	track->starts[id] = (struct loop_start){track->builder->score->event_count};
}

static void end_loop(struct track *track, unsigned id, unsigned jumps) {
	struct score *score = track->builder->score;
	struct loop_start own = track->starts[id];
	if (own.after == 0 || own.depth == SCORE_LOOP_DEPTH) {
		warning_add(&score->warning,
			    "a loop that has no start, or does not nest, is ignored");
		return;
	}
	own.depth++;
	score->events[own.after - own.depth].kind = SCORE_LOOP_START;
	score->events[own.after - own.depth].value = jumps ? jumps + 1 : 0;
	builder_add(track->builder, RANK_PLAIN,
		    (struct score_event){.time = track->tick, .kind = SCORE_LOOP_END});
	for (unsigned i = 0; i < COUNT_OF(track->starts); i++) {
		struct loop_start *start = &track->starts[i];
		start->after = start->after > own.after ? 0 : start->after;
		start->depth = MAX(start->depth, own.depth);
	}
}

static void add_control(struct track *track, unsigned channel, unsigned number, unsigned value) {
	builder_add_message(track->builder, RANK_PLAIN, track->tick, channel, MIDI_CONTROL, number,
			    value);
}

static void take_control(struct track *track, unsigned channel, unsigned number, unsigned value) {
	uint8_t *nrpn = &track->channels[channel].nrpn;
	if (number == CONTROL_NRPN) {
		*nrpn = value;
	} else if (number == CONTROL_RPN || number == CONTROL_RPN_LOW) {
		*nrpn = NRPN_NONE;
	} else if (number == CONTROL_DATA && *nrpn == NRPN_LOOP_START) {
		start_loop(track, value);
	} else if (number == CONTROL_DATA && *nrpn == NRPN_LOOP_END) {
		track->channels[channel].loop_id = value;
	} else if (number == CONTROL_DATA_LOW && *nrpn == NRPN_LOOP_END) {
		end_loop(track, track->channels[channel].loop_id, value);
	} else if (number == CONTROL_RESET) { // which here covers more than in General MIDI
		add_control(track, channel, CONTROL_VOLUME, MIDI_MAX);
		add_control(track, channel, CONTROL_PAN, MIDI_CENTRE);
	}
	if (number != CONTROL_BANK_LOW) { // which here chooses an output port
		add_control(track, channel, number, value);
	}
}

static uint8_t read_data(struct track *track) {
	uint8_t byte = reader_u8(&track->events);
	track->has_delta &= !(byte & NO_DELTA);
	return byte & MIDI_MAX;
}

static void expand_pair(struct track *track, struct midi_event *event) {
	size_t at = 2 * (size_t)(event->channel | (event->data[0] & 0xf0));
	const uint8_t *pair = at + 2 <= track->pairs.size ? track->pairs.bytes + at : NULL;
	if (!pair || pair[0] < MIDI_NOTE_OFF || pair[0] >= MIDI_SYSEX) {
		reader_fail(&track->events, "a short note that the table lacks");
		return;
	}
	*event = (struct midi_event){
		.status = pair[0] & 0xf0,
		.channel = pair[0] & 0x0f,
		.data = {pair[1] & MIDI_MAX, (event->data[0] & 15) * 8 + 7},
	};
}

static bool read_event(struct track *track, struct midi_event *event) {
	struct reader *events = &track->events;
	track->tick += track->has_delta ? midi_read_quantity(events) : 0;
	track->has_delta = true;
	struct reader ahead = *events;
	uint8_t first = reader_u8(&ahead);
	if (first > MIDI_MAX) {
		*events = ahead;
		if (first >= MIDI_SYSEX) {
			return midi_read_event(events, first, event,
					       &track->builder->score->warning);
		}
		track->status = first;
	} else if (!track->status) {
		return reader_fail(events, "expected a status");
	}
	*event = (struct midi_event){.status = track->status & 0xf0,
				     .channel = track->status & 0x0f,
				     .data = {read_data(track)}};
	if (event->status == MIDI_KEY_PRESSURE && track->pairs.size > 0) {
		expand_pair(track, event);
	} else if (event->status != MIDI_NOTE_OFF && event->status != MIDI_PROGRAM &&
		   event->status != MIDI_PRESSURE) {
		event->data[1] = read_data(track);
	}
	return reader_ok(events);
}

// A file that was ripped from a game may lack its End of Track, and run on into padding.
static size_t start_of_padding(struct reader events) {
	while (events.size > events.position && events.bytes[events.size - 1] == 0) {
		events.size--;
	}
	return events.size;
}

static void add_events(struct track *track) {
	struct score_builder *builder = track->builder;
	struct fault damage = {0};
	track->events.fault = &damage;
	size_t end = start_of_padding(track->events);
	struct midi_event event = {0};
	while (builder->fault->code == FAULT_NONE && track->events.position < end &&
	       read_event(track, &event)) {
		builder->end_tick = track->tick;
		if (midi_is_meta(&event, META_END)) {
			return;
		}
		if (event.status == MIDI_CONTROL) {
			take_control(track, event.channel, event.data[0], event.data[1]);
		} else {
			builder_add_midi(builder, track->tick, &event);
		}
	}
	reader_fail(&track->events, "cut short: expected an End of Track");
	builder_note_damage(builder, &damage);
}

static bool add_block(struct score_builder *builder, struct reader block) {
	struct track track = {.builder = builder, .events = block, .has_delta = true};
	uint32_t offset = reader_le32(&block);
	builder->tempo.quarter_ticks = reader_le16(&block);
	if (builder->tempo.quarter_ticks == 0) {
		return reader_fail(&block, "a quarter note of no ticks");
	}
	if (offset >= PAIRS_HEADER_SIZE && reader_le16(&block) == 1) {
		track.pairs = reader_slice(&block, reader_le16(&block));
	}
	if (!reader_skip(&track.events, offset)) {
		return false;
	}
	for (unsigned channel = 0; channel < MIDI_CHANNELS; channel++) {
		track.channels[channel].nrpn = NRPN_NONE;
		add_control(&track, channel, CONTROL_VOLUME, MIDI_MAX);
	}
	add_events(&track);
	builder_pair_notes(builder);
	return reader_ok(&block);
}

// A block has no size of its own, and reaches to the next.
static void cut_at_next_block(const struct sony_table *blocks, struct reader *block) {
	struct sony_table others = *blocks;
	struct fault ignored;
	others.file.fault = &ignored;
	for (uint32_t i = 0; i < MIN(others.count, SCORE_SEQUENCES_MAX); i++) {
		struct reader other;
		ignored.code = FAULT_NONE;
		if (sony_table_find(&others, i, &other) && other.position > block->position) {
			block->size = MIN(block->size, other.position);
		}
	}
}

bool sq_parse(struct score_builder *builder, struct reader file, unsigned sequence) {
	struct score *score = builder->score;
	file = reader_slice(&file, reader_left(&file));
	struct reader header, block;
	if (sony_find_header(file, SONY_BANK_HEADER, &header)) {
		return fault_set(builder->fault, FAULT_UNSUPPORTED,
				 "a PlayStation 2 bank; give it as instruments, or to bank.load");
	}
	if (!sony_find_header(file, SONY_SEQUENCE_HEADER, &header)) {
		return reader_fail(&header, "expected a '%s' chunk", SONY_SEQUENCE_HEADER);
	}
	reader_skip(&header, 8);
	uint32_t offset = reader_le32(&header);
	if (offset == SONY_ABSENT) {
		return fault_set(builder->fault, FAULT_UNSUPPORTED,
				 "an .sq of effect sequences alone; expected a MIDI chunk");
	}
	struct sony_table blocks;
	if (!sony_table_open(&blocks, file, offset, "IECSidiM")) {
		return false;
	}
	if (blocks.count == 0) {
		return reader_fail(&header, "expected a sequence");
	}
	score->format = "sq";
	score->sequence_count = blocks.count;
	score->loops_carry_state = true;
	score->drum_channels[MIDI_DRUM_CHANNEL] = false;
	if (!sony_table_find(&blocks, sequence, &block)) {
		return reader_ok(&file); // an empty slot keeps its number
	}
	cut_at_next_block(&blocks, &block);
	return add_block(builder, block);
}
