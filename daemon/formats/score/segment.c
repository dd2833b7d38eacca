#include "formats/score/segment.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "formats/riff.h"
#include "formats/score/curve.h"

#define QUARTER_TICKS 768
#define TEMPO_MIN 1
#define TEMPO_MAX 1000
#define PCHANNEL_BROADCAST 0xfffffffbU
#define EVERY_CHANNEL (SCORE_CHANNELS_MAX - 1)
#define PATCH_DRUMS (1U << 31)

// The bytes of an item that are read.
#define EVENT_SIZE_MIN 17
#define TEMPO_SIZE_MIN 16
#define METRE_SIZE_MIN 6
#define SYSEX_HEADER_SIZE 12
#define INSTRUMENT_SIZE_MIN 36

enum header_flag {
	HEADER_CLOCK_LENGTH = 1,
	HEADER_CLOCK_TIME = 2,
};

enum band_flag {
	BAND_PROGRAM = 0x1,
	BAND_BANK = 0x2,
	BAND_PAN = 0x20,
	BAND_VOLUME = 0x40,
	BAND_TRANSPOSE = 0x80,
	BAND_BEND_RANGE = 0x2000,
};

// The `status` of an event that can be worked out only once all are in order.
enum pending {
	PENDING_TRANSPOSE = 1, // by `value` semitones
	PENDING_CURVE,         // the item of `value` bytes at the file's offset `blob`
};

// What is in force on a channel, as the events go by.
struct channel_state {
	int transpose;
	bool drums;
	int bend, pressure;
	uint8_t controls[MIDI_VALUES];
};

struct segment {
	struct score_builder *builder;
	struct warning *warning;
	struct reader file;
	uint32_t pchannels[SCORE_CHANNELS_MAX]; // of each channel past the first sixteen
	struct channel_state states[SCORE_CHANNELS_MAX];
};

// Each PChannel has a channel of its own. The first sixteen keep their numbers.
static unsigned find_channel(struct segment *segment, uint32_t pchannel) {
	struct score *score = segment->builder->score;
	if (pchannel < MIDI_CHANNELS || pchannel >= PCHANNEL_BROADCAST) {
		return MIN(pchannel, EVERY_CHANNEL);
	}
	for (unsigned channel = MIDI_CHANNELS; channel < score->channel_count; channel++) {
		if (segment->pchannels[channel] == pchannel) {
			return channel;
		}
	}
	if (score->channel_count == EVERY_CHANNEL) {
		fault_set(segment->builder->fault, FAULT_LIMIT, "has more than %d PChannels",
			  EVERY_CHANNEL);
		return 0;
	}
	segment->pchannels[score->channel_count] = pchannel;
	score->drum_channels[score->channel_count] = pchannel % MIDI_CHANNELS == MIDI_DRUM_CHANNEL;
	return score->channel_count++;
}

static double read_tick(struct reader *reader) {
	return (int32_t)reader_le32(reader);
}

// An array begins with the size of its items.
static void read_array(struct segment *segment, struct reader array, uint32_t size_min,
		       void (*read_item)(struct segment *, struct reader)) {
	struct reader start = array;
	uint32_t size = reader_left(&array) >= sizeof(size) ? reader_le32(&array) : 0;
	if (size < size_min && reader_left(&array) > 0) {
		builder_report_damage(segment->builder, start,
				      "items of %u bytes, expected at least %u", size, size_min);
		return;
	}
	while (reader_left(&array) >= size_min) { // the last item may lack its padding
		read_item(segment, reader_slice(&array, MIN(size, reader_left(&array))));
	}
	if (reader_left(&array) > 0) {
		builder_report_damage(segment->builder, array, "an item is cut short");
	}
}

static void read_event(struct segment *segment, struct reader item) {
	struct score_event event = {.time = read_tick(&item)};
	double length = read_tick(&item);
	event.channel = find_channel(segment, reader_le32(&item));
	event.time += (int16_t)reader_le16(&item);
	struct reader at_status = item;
	event.status = reader_u8(&item) & 0xf0;
	unsigned first = reader_u8(&item), second = reader_u8(&item);
	event.data[0] = first & MIDI_MAX;
	event.data[1] = second & MIDI_MAX;
	bool has_second = event.status != MIDI_PROGRAM && event.status != MIDI_PRESSURE;
	if (first > MIDI_MAX || (has_second && second > MIDI_MAX)) {
		warning_add(segment->warning, MIDI_HIGH_DATA_WARNING);
	}

	if (event.status < MIDI_NOTE_OFF) {
		builder_report_damage(segment->builder, at_status, "expected a status byte");
	} else if (event.status == MIDI_NOTE_ON && event.data[1] > 0) {
		event.kind = SCORE_NOTE;
		event.length = fmax(length, 0);
		builder_add(segment->builder, RANK_LAST, event);
	} else if (event.status > MIDI_NOTE_ON && event.status < MIDI_SYSEX) {
		event.kind = SCORE_MESSAGE;
		builder_add(segment->builder, RANK_PLAIN, event);
	}
}

static void read_curve(struct segment *segment, struct reader item) {
	struct curve curve = curve_read(item);
	struct score_event pending = {
		.time = curve.tick,
		.kind = SCORE_NOTHING,
		.status = PENDING_CURVE,
		.channel = find_channel(segment, curve.pchannel),
		.blob = (uint32_t)item.origin,
		.value = (uint32_t)item.size,
	};
	builder_add(segment->builder, RANK_PLAIN, pending);
}

static void read_tempo(struct segment *segment, struct reader item) {
	double tick = read_tick(&item), bpm;
	reader_skip(&item, 4);
	uint64_t bits = reader_le64(&item);
	memcpy(&bpm, &bits, sizeof(bpm));
	if (!(bpm >= TEMPO_MIN && bpm <= TEMPO_MAX)) {
		warning_add(segment->warning, "a tempo outside %d to %d", TEMPO_MIN, TEMPO_MAX);
	}
	if (bpm > 0) {
		builder_add_tempo(segment->builder, tick,
				  60 / fmin(fmax(bpm, TEMPO_MIN), TEMPO_MAX));
	}
}

static void read_metre(struct segment *segment, struct reader item) {
	double tick = read_tick(&item);
	unsigned beats = reader_u8(&item);
	builder_add_metre(segment->builder, tick, beats, reader_u8(&item));
}

static void read_sysex(struct segment *segment, struct reader items) {
	while (reader_left(&items) >= SYSEX_HEADER_SIZE) {
		double tick = read_tick(&items);
		reader_skip(&items, 4); // the PChannel
		uint32_t size = reader_le32(&items);
		if (size > reader_left(&items)) {
			warning_add(segment->warning, "a system-exclusive message is cut short");
			return;
		}
		struct reader body = reader_slice(&items, size);
		if (reader_match(&body, "\xf0")) {
			builder_add_sysex(segment->builder, RANK_SYSTEM, tick, body);
		}
	}
}

static void add_band_control(struct score_builder *builder, double tick, unsigned channel,
			     unsigned number, unsigned value) {
	builder_add_message(builder, RANK_BAND, tick, channel, MIDI_CONTROL, number, value);
}

static void add_patch(struct segment *segment, double tick, unsigned channel, uint32_t patch,
		      uint32_t flags) {
	struct score_builder *builder = segment->builder;
	if (flags & BAND_BANK) {
		add_band_control(builder, tick, channel, CONTROL_BANK, patch >> 16);
		add_band_control(builder, tick, channel, CONTROL_BANK_LOW, patch >> 8);
	}
	if (flags & BAND_PROGRAM) {
		struct score_event drums = {.time = tick, .kind = SCORE_DRUMS, .channel = channel};
		drums.value = patch & PATCH_DRUMS ? DRUMS_ON : DRUMS_OFF;
		if (drums.value == DRUMS_OFF && channel == MIDI_DRUM_CHANNEL) {
			warning_add(segment->warning,
				    "a band's patch for PChannel 9 lacks the drum bit");
			drums.value = DRUMS_PREFERRED;
		}
		builder_add(builder, RANK_BAND, drums);
		builder_add_message(builder, RANK_BAND, tick, channel, MIDI_PROGRAM, patch, 0);
	}
}

static void read_instrument(struct segment *segment, double tick, struct reader fields) {
	struct score_builder *builder = segment->builder;
	uint32_t patch = reader_le32(&fields);
	reader_skip(&fields, 20); // the assigned patch, and which keys are used
	unsigned channel = find_channel(segment, reader_le32(&fields));
	uint32_t flags = reader_le32(&fields);
	unsigned pan = reader_u8(&fields), volume = reader_u8(&fields);
	uint16_t transpose = reader_le16(&fields);

	add_patch(segment, tick, channel, patch, flags);
	if (flags & BAND_PAN) {
		add_band_control(builder, tick, channel, CONTROL_PAN, MIN(pan, MIDI_MAX));
	}
	if (flags & BAND_VOLUME) {
		add_band_control(builder, tick, channel, CONTROL_VOLUME, MIN(volume, MIDI_MAX));
	}
	if (flags & BAND_TRANSPOSE) {
		struct score_event pending = {
			.time = tick,
			.kind = SCORE_NOTHING,
			.status = PENDING_TRANSPOSE,
			.channel = channel,
			.value = transpose,
		};
		builder_add(builder, RANK_BAND, pending);
	}
	if (flags & BAND_BEND_RANGE && reader_left(&fields) >= 6) {
		reader_skip(&fields, 4); // the priority
		unsigned semitones = reader_le16(&fields);
		builder_add_parameter(builder, RANK_BAND, tick, channel, RPN_BEND_RANGE,
				      MIN(semitones, MIDI_MAX) << 7);
	}
}

static void read_band_change(struct segment *segment, struct reader change) {
	struct warning *warning = segment->warning;
	struct chunk when, band, list, instrument, fields;
	double tick = 0;
	if (riff_find(change, "bd2h", &when, warning) && reader_left(&when.body) >= 8) {
		reader_skip(&when.body, 4); // the logical time comes before the one that sounds
		tick = read_tick(&when.body);
	} else if (riff_find(change, "bdih", &when, warning) && reader_left(&when.body) >= 4) {
		tick = read_tick(&when.body);
	} else {
		warning_add(warning, "a band has no time, and applies from the start");
	}
	if (!riff_find(change, "DMBD", &band, warning)) {
		warning_add(warning, "a band change has no band");
		return;
	}
	if (!riff_find(band.body, "lbil", &list, warning)) {
		return;
	}
	while (riff_next(&list.body, "lbin", &instrument, warning)) {
		if (riff_find(instrument.body, "bins", &fields, warning) &&
		    reader_left(&fields.body) >= INSTRUMENT_SIZE_MIN) {
			read_instrument(segment, tick, fields.body);
		} else {
			warning_add(warning, "a band's instrument is cut short");
		}
	}
}

static void read_bands(struct segment *segment, struct reader track) {
	struct chunk list, change;
	if (!riff_find(track, "lbdl", &list, segment->warning)) {
		return;
	}
	while (riff_next(&list.body, "lbnd", &change, segment->warning)) {
		read_band_change(segment, change.body);
	}
}

static void read_sequence_array(struct segment *segment, const struct chunk *array) {
	if (chunk_is(array, "evtl")) {
		read_array(segment, array->body, EVENT_SIZE_MIN, read_event);
	} else {
		read_array(segment, array->body, CURVE_SIZE_MIN, read_curve);
	}
}

static void read_track(struct segment *segment, struct reader track) {
	static const char payloads[] = "seqtevtlcurltetrtimsTIMSsyexDMBTsttrwavt";
	for (struct chunk chunk; riff_next(&track, payloads, &chunk, segment->warning);) {
		if (chunk_is(&chunk, "seqt")) {
			for (struct chunk array;
			     riff_next(&chunk.body, "evtlcurl", &array, segment->warning);) {
				read_sequence_array(segment, &array);
			}
		} else if (chunk_is(&chunk, "evtl") || chunk_is(&chunk, "curl")) {
			read_sequence_array(segment, &chunk); // of a `seqt` whose size is wrong
		} else if (chunk_is(&chunk, "tetr")) {
			read_array(segment, chunk.body, TEMPO_SIZE_MIN, read_tempo);
		} else if (chunk_is(&chunk, "tims") ||
			   (chunk_is(&chunk, "TIMS") &&
			    riff_find(chunk.body, "tims", &chunk, segment->warning))) {
			read_array(segment, chunk.body, METRE_SIZE_MIN, read_metre);
		} else if (chunk_is(&chunk, "syex")) {
			read_sysex(segment, chunk.body);
		} else if (chunk_is(&chunk, "DMBT")) {
			read_bands(segment, chunk.body);
		} else if (chunk_is(&chunk, "sttr") || chunk_is(&chunk, "wavt")) {
			fault_set(segment->builder->fault, FAULT_UNSUPPORTED,
				  "has a %s track; only segments that hold their own notes can be "
				  "played",
				  chunk_is(&chunk, "sttr") ? "style" : "wave");
		}
	}
}

static bool read_header(struct score_builder *builder, struct reader header) {
	struct reader start = header;
	uint32_t repeats = reader_le32(&header);
	builder->end_tick = read_tick(&header);
	builder->start_tick = read_tick(&header);
	double loop_start = read_tick(&header), loop_end = read_tick(&header);
	if (reader_left(&header) >= 16) { // DirectX 8 and later
		reader_skip(&header, 4);
		double seconds = (double)(int64_t)reader_le64(&header) / 1e7;
		uint32_t flags = reader_le32(&header);
		if (flags & HEADER_CLOCK_TIME) {
			return fault_set(
				builder->fault, FAULT_UNSUPPORTED,
				"is timed by the clock; expected a segment timed in beats");
		}
		builder->end_seconds = flags & HEADER_CLOCK_LENGTH ? seconds : 0;
	}
	double end = builder->end_seconds > 0 ? BUILDER_END_TICK : builder->end_tick;
	if (end < 0) {
		return reader_fail(&start, "a length of %.0f ticks", end);
	}
	if (builder->start_tick < 0 || builder->start_tick > end) {
		warning_add(&builder->score->warning, "a start outside the segment is ignored");
		builder->start_tick = 0;
	}
	loop_end = loop_end == 0 ? end : fmin(loop_end, end);
	if (repeats > 0 && (loop_start < 0 || loop_start > loop_end)) {
		warning_add(&builder->score->warning, "a loop from tick %.0f to %.0f", loop_start,
			    loop_end);
		loop_start = fmax(loop_start, 0);
	}
	if (repeats > 0 && loop_start < loop_end) {
		// For ever is written as the largest count, which wraps round to our 0.
		struct score_event flow = {.kind = SCORE_LOOP_START, .value = repeats + 1};
		flow.time = loop_start;
		builder_add(builder, RANK_LOOP_START, flow);
		builder_add(builder, RANK_LOOP_END,
			    (struct score_event){.time = loop_end, .kind = SCORE_LOOP_END});
	}
	return reader_ok(&header);
}

static void spread_broadcasts(struct score_builder *builder) {
	struct score *score = builder->score;
	for (size_t i = 0, count = score->event_count; i < count; i++) {
		struct score_event event = score->events[i];
		if (event.channel != EVERY_CHANNEL) {
			continue;
		}
		score->events[i].channel = 0;
		for (event.channel = 1;
		     event.kind != SCORE_NOTE && event.channel < score->channel_count &&
		     builder->fault->code == FAULT_NONE;
		     event.channel++) {
			builder_add(builder, builder_rank_of(&event), event);
		}
	}
}

static void follow_message(struct channel_state *state, const struct score_event *message) {
	if (message->status == MIDI_CONTROL) {
		state->controls[message->data[0]] = message->data[1];
	} else if (message->status == MIDI_BEND) {
		state->bend = message->data[1] << 7 | message->data[0];
	} else if (message->status == MIDI_PRESSURE) {
		state->pressure = message->data[0];
	}
}

static void expand_curve(struct segment *segment, struct score_event pending) {
	struct score *score = segment->builder->score;
	struct channel_state *state = &segment->states[pending.channel];
	struct reader file = segment->file;
	reader_seek(&file, pending.blob);
	struct curve curve = curve_read(reader_slice(&file, pending.value));
	if (curve.from_present && curve.type == CURVE_CONTROL) {
		curve.first = state->controls[curve.number];
	} else if (curve.from_present && curve.type == CURVE_BEND) {
		curve.first = state->bend;
	} else if (curve.from_present && curve.type == CURVE_PRESSURE) {
		curve.first = state->pressure;
	}
	curve_expand(&curve, pending.channel, segment->builder);
	follow_message(state, &score->events[score->event_count - 1]);
}

static void transpose_note(const struct channel_state *state, struct score_event *note) {
	int key = note->data[0] + (state->drums ? 0 : state->transpose);
	if (key < 0 || key > MIDI_MAX) {
		note->kind = SCORE_NOTHING;
	}
	note->data[0] = key & MIDI_MAX;
}

static void resolve_pending(struct segment *segment) {
	struct score_builder *builder = segment->builder;
	struct score *score = builder->score;
	for (unsigned channel = 0; channel < score->channel_count; channel++) {
		segment->states[channel] = (struct channel_state){
			.drums = score->drum_channels[channel],
			.bend = MIDI_WIDE_CENTRE,
			.controls[CONTROL_VOLUME] = MIDI_DEFAULT_VOLUME,
			.controls[CONTROL_PAN] = MIDI_CENTRE,
			.controls[CONTROL_EXPRESSION] = MIDI_MAX,
		};
	}
	builder_sort(builder);
	for (size_t i = 0, count = score->event_count; i < count && reader_ok(&segment->file);
	     i++) {
		struct score_event *event = &score->events[i];
		struct channel_state *state = &segment->states[event->channel];
		if (event->kind == SCORE_NOTE && builder->end_seconds <= 0 &&
		    event->time >= builder->end_tick) {
			event->kind = SCORE_NOTHING; // the end is exclusive
		} else if (event->kind == SCORE_NOTE) {
			transpose_note(state, event);
		} else if (event->kind == SCORE_MESSAGE) {
			follow_message(state, event);
		} else if (event->kind == SCORE_DRUMS) {
			state->drums = event->value == DRUMS_ON;
		} else if (event->status == PENDING_TRANSPOSE) {
			state->transpose = (int16_t)event->value;
		} else if (event->status == PENDING_CURVE) {
			expand_curve(segment, *event);
		}
	}
}

static bool read_segment(struct segment *segment) {
	struct reader chunks = riff_contents(segment->file, segment->warning),
		      sizes = segment->file;
	reader_skip(&sizes, 4);
	if (reader_le32(&sizes) > reader_left(&segment->file) - CHUNK_HEADER_SIZE) {
		builder_report_damage(segment->builder, sizes, "cut short");
	}
	struct chunk header, tracks, track;
	if (!riff_require(chunks, "segh", &header, segment->warning) ||
	    !riff_require(chunks, "trkl", &tracks, segment->warning)) {
		return false;
	}
	while (riff_next(&tracks.body, "DMTK", &track, segment->warning)) {
		read_track(segment, track.body);
	}
	if (!read_header(segment->builder, header.body)) {
		return false;
	}
	spread_broadcasts(segment->builder);
	resolve_pending(segment);
	return reader_ok(&segment->file);
}

bool segment_parse(struct score_builder *builder, struct reader file) {
	struct score *score = builder->score;
	score->format = "sgt";
	score->sequence_count = 1;
	score->loops_carry_state = score->has_bands = true;
	builder->tempo.quarter_ticks = QUARTER_TICKS;
	builder->counted_loop_is_main = true;

	struct segment *segment = calloc(1, sizeof(*segment));
	if (!segment) {
		return fault_no_memory(builder->fault);
	}
	segment->builder = builder;
	segment->warning = &score->warning;
	segment->file = file;
	bool ok = read_segment(segment);
	free(segment);
	return ok;
}
