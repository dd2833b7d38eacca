#include "formats/score/score_builder.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define FIRST_ROOM 4096
#define RANK_SHIFT 24
#define MARKER_SIZE_MAX 255
#define BEATS_MAX (1 << 18)
#define BEAT_NOTE_MAX 128
#define DEFAULT_QUARTER_SECONDS 0.5

// What is shorter or denser than this is not repeated: playing it would never catch up.
#define LOOP_SECONDS_MIN 2e-3
#define LOOP_SECONDS_PER_EVENT 2e-5

static bool builder_ok(const struct score_builder *builder) {
	return builder->fault->code == FAULT_NONE;
}

// Gives `array`, moved if need be, with room for `size` bytes. On a fault it stays as it was.
static void *grow(struct score_builder *builder, void *array, size_t *room, size_t size) {
	if (size <= *room || !builder_ok(builder)) {
		return array;
	}
	size_t wanted = MAX(MAX(size, 2 * *room), FIRST_ROOM);
	if (!budget_reserve(builder->score->budget, wanted - *room, builder->fault)) {
		return array;
	}
	builder->score->reserved += wanted - *room;
	void *grown = realloc(array, wanted);
	if (!grown) {
		fault_no_memory(builder->fault);
		return array;
	}
	*room = wanted;
	return grown;
}

void builder_note_damage(struct score_builder *builder, const struct fault *damage) {
	if (builder->damage.code == FAULT_NONE) {
		builder->damage = *damage;
		warning_add(&builder->score->warning, "%s", damage->message);
	}
}

void builder_report_damage(struct score_builder *builder, struct reader place, const char *format,
			   ...) {
	char reason[128];
	va_list arguments;
	va_start(arguments, format);
	vsnprintf(reason, sizeof(reason), format, arguments);
	va_end(arguments);
	struct fault damage = {0};
	place.fault = &damage;
	reader_fail(&place, "%s", reason);
	builder_note_damage(builder, &damage);
}

static uint32_t take_order(struct score_builder *builder) {
	if (builder->added == SCORE_EVENTS_MAX && builder_ok(builder)) {
		fault_set(builder->fault, FAULT_LIMIT, "has more than %d events", SCORE_EVENTS_MAX);
	}
	return builder->added++;
}

void builder_add(struct score_builder *builder, enum event_rank rank, struct score_event event) {
	struct score *score = builder->score;
	event.order = (uint32_t)rank << RANK_SHIFT | take_order(builder);
	score->events = grow(builder, score->events, &builder->event_room,
			     (score->event_count + 1) * sizeof(event));
	if (builder_ok(builder)) {
		score->events[score->event_count++] = event;
	}
}

enum event_rank builder_rank_of(const struct score_event *event) {
	return event->order >> RANK_SHIFT;
}

void builder_add_message(struct score_builder *builder, enum event_rank rank, double tick,
			 unsigned channel, enum midi_status status, unsigned first,
			 unsigned second) {
	struct score_event event = {
		.time = tick,
		.kind = SCORE_MESSAGE,
		.channel = channel,
		.status = status,
		.data = {first & MIDI_MAX, second & MIDI_MAX},
	};
	builder_add(builder, rank, event);
}

void builder_add_parameter(struct score_builder *builder, enum event_rank rank, double tick,
			   unsigned channel, unsigned parameter, unsigned value) {
	const unsigned controls[][2] = {
		{CONTROL_RPN, parameter >> 7}, {CONTROL_RPN_LOW, parameter},
		{CONTROL_DATA, value >> 7},    {CONTROL_DATA_LOW, value},
		{CONTROL_RPN, MIDI_MAX},       {CONTROL_RPN_LOW, MIDI_MAX},
	};
	for (size_t i = 0; i < COUNT_OF(controls); i++) {
		builder_add_message(builder, rank, tick, channel, MIDI_CONTROL, controls[i][0],
				    controls[i][1]);
	}
}

// Gives where the bytes are kept, with a zero after them.
static uint32_t add_blob(struct score_builder *builder, const uint8_t *bytes, size_t size) {
	struct score *score = builder->score;
	size_t start = builder->blob_size;
	builder->open_sysex = 0;
	score->blobs = grow(builder, score->blobs, &builder->blob_room, start + size + 1);
	if (builder_ok(builder)) {
		memcpy(score->blobs + start, bytes, size);
		score->blobs[start + size] = 0;
		builder->blob_size += size + 1;
	}
	return (uint32_t)start;
}

// In `pattern`, '?' stands for any byte.
static bool begins_with(struct reader body, const char *pattern, size_t size) {
	for (size_t i = 0; i < size; i++) {
		if (i == body.size || (pattern[i] != '?' && (uint8_t)pattern[i] != body.bytes[i])) {
			return false;
		}
	}
	return true;
}
#define BEGINS_WITH(body, pattern) begins_with(body, pattern, sizeof(pattern) - 1)

// Roland numbers the drum channel first.
static uint8_t channel_of_gs_part(unsigned part) {
	if (part == 0) {
		return MIDI_DRUM_CHANNEL;
	}
	return part <= MIDI_DRUM_CHANNEL ? part - 1 : part;
}

// Joins the pieces of a message, which is played at the time of the last.
static void add_sysex_piece(struct score_builder *builder, enum event_rank rank, double tick,
			    struct reader piece, bool is_first) {
	size_t held = is_first ? 1 : builder->open_sysex, size = held + piece.size;
	builder->open_sysex = 0;
	if (held == 0 || piece.size == 0) {
		return;
	}
	bool is_last = piece.bytes[piece.size - 1] == MIDI_SYSEX_END;
	bool is_data = true;
	for (size_t i = 0; i < piece.size - is_last; i++) {
		is_data &= piece.bytes[i] <= MIDI_MAX;
	}
	if (!is_data || size > MIDI_MESSAGE_MAX) {
		warning_add(&builder->score->warning, "a system-exclusive message %s is left out",
			    is_data ? "of over 2,000 bytes" : "with a byte above 127");
		return;
	}
	if (is_first) {
		add_blob(builder, &(uint8_t){MIDI_SYSEX}, 1);
	}
	builder->blob_size -= builder_ok(builder); // the zero after the piece before
	uint32_t start = add_blob(builder, piece.bytes, piece.size) - held;
	builder->open_sysex = is_last ? 0 : size;
	if (is_last) {
		builder_add(
			builder, rank,
			(struct score_event){
				.time = tick, .kind = SCORE_SYSEX, .value = size, .blob = start});
	}
}

// An F7 event: the next piece of a message, or one that brings its own F0.
static void add_escape(struct score_builder *builder, double tick, struct reader body) {
	if (body.size > 0 && body.bytes[0] == MIDI_SYSEX) {
		reader_skip(&body, 1);
		builder_add_sysex(builder, RANK_PLAIN, tick, body);
	} else {
		add_sysex_piece(builder, RANK_PLAIN, tick, body, false);
	}
}

void builder_add_sysex(struct score_builder *builder, enum event_rank rank, double tick,
		       struct reader body) {
	body = reader_slice(&body, reader_left(&body));
	if (builder->for_port) {
		add_sysex_piece(builder, rank, tick, body, true);
	}
	if (body.size < 2 || body.bytes[--body.size] != MIDI_SYSEX_END) {
		return; // sent in pieces, as only dumps for one make of synthesiser are
	}
	const uint8_t *bytes = body.bytes;
	struct score_event event = {.time = tick};
	bool xg = BEGINS_WITH(body, "\x43?\x4c\x00\x00\x7e");
	if (xg || BEGINS_WITH(body, "\x7e?\x09") || BEGINS_WITH(body, "\x41?\x42\x12?\x00\x7f")) {
		event.kind = SCORE_RESET;
		event.value = xg;
	} else if (BEGINS_WITH(body, "\x7f?\x04\x01??")) {
		event.kind = SCORE_VOLUME;
		event.value = (bytes[5] & MIDI_MAX) << 7 | (bytes[4] & MIDI_MAX);
	} else if (BEGINS_WITH(body, "\x41?\x42\x12\x40?\x15?") && bytes[5] >> 4 == 1) {
		event.kind = SCORE_DRUMS;
		event.channel = channel_of_gs_part(bytes[5] & 0x0f);
		event.value = bytes[7] ? DRUMS_ON : DRUMS_OFF;
	} else if (BEGINS_WITH(body, "\x43?\x4c\x08?\x07?") && bytes[4] < MIDI_CHANNELS) {
		event.kind = SCORE_DRUMS; // XG's part mode
		event.channel = bytes[4];
		event.value = bytes[6] ? DRUMS_ON : DRUMS_OFF;
	} else if (!builder->for_port &&
		   (BEGINS_WITH(body, "\x7e?\x08") || BEGINS_WITH(body, "\x7f?\x08"))) { // tunings
		event.kind = SCORE_SYSEX;
		event.value = body.size;
		event.blob = add_blob(builder, bytes, body.size);
	} else {
		return;
	}
	builder_add(builder, rank, event);
}

static void add_change(struct score_builder *builder, struct tempo_change change) {
	struct tempo_map *map = &builder->tempo;
	change.tick = fmax(change.tick, 0);
	change.order = take_order(builder);
	map->changes = grow(builder, map->changes, &builder->change_room,
			    (map->count + 1) * sizeof(change));
	if (builder_ok(builder)) {
		map->changes[map->count++] = change;
	}
}

void builder_add_tempo(struct score_builder *builder, double tick, double quarter_seconds) {
	add_change(builder,
		   (struct tempo_change){.tick = tick, .quarter_seconds = quarter_seconds});
}

void builder_add_metre(struct score_builder *builder, double tick, unsigned beats, unsigned note) {
	if (beats > 0 && note > 0 && note <= BEAT_NOTE_MAX) {
		add_change(builder,
			   (struct tempo_change){.tick = tick, .beats = beats, .note = note});
	}
}

static void add_meta(struct score_builder *builder, double tick, enum midi_meta type,
		     struct reader body) {
	if (type == META_MARKER || type == META_CUE_POINT) {
		uint32_t text = add_blob(builder, body.bytes, MIN(body.size, MARKER_SIZE_MAX));
		builder_add(builder, RANK_PLAIN,
			    (struct score_event){.time = tick, .kind = SCORE_MARKER, .blob = text});
	} else if (type == META_TEMPO) {
		double microseconds = body.size >= 3 ? (double)reader_be(&body, 3) : 0;
		if (microseconds > 0) {
			builder_add_tempo(builder, tick, microseconds / 1e6);
		} else if (builder->tempo.quarter_ticks > 0) {
			warning_add(&builder->score->warning, "a tempo of zero is ignored");
		}
	} else if (type == META_METRE && body.size >= 2 && body.bytes[1] < 8) {
		builder_add_metre(builder, tick, body.bytes[0], 1U << body.bytes[1]);
	}
}

void builder_add_midi(struct score_builder *builder, double tick, const struct midi_event *event) {
	if (event->status == MIDI_META) {
		add_meta(builder, tick, event->data[0], event->body);
	} else if (event->status == MIDI_SYSEX) {
		builder_add_sysex(builder, RANK_PLAIN, tick, event->body);
	} else if (event->status == MIDI_SYSEX_END && builder->for_port) {
		add_escape(builder, tick, event->body);
	} else if (event->status < MIDI_SYSEX) {
		builder_add_message(builder, RANK_PLAIN, tick, event->channel, event->status,
				    event->data[0], event->data[1]);
	}
}

static int compare_events(const void *first, const void *second) {
	const struct score_event *a = first, *b = second;
	if (a->time != b->time) {
		return a->time < b->time ? -1 : 1;
	}
	return a->order < b->order ? -1 : a->order > b->order;
}

void builder_sort(struct score_builder *builder) {
	struct score *score = builder->score;
	if (score->event_count > 0) {
		qsort(score->events, score->event_count, sizeof(*score->events), compare_events);
	}
}

void builder_pair_notes(struct score_builder *builder) {
	struct key {
		struct score_event *note;
		unsigned offs_owed;
	} keys[MIDI_CHANNELS][MIDI_VALUES] = {0};

	builder_sort(builder);
	for (size_t i = 0; i < builder->score->event_count; i++) {
		struct score_event *event = &builder->score->events[i];
		if (event->status != MIDI_NOTE_ON && event->status != MIDI_NOTE_OFF) {
			continue;
		}
		struct key *key = &keys[event->channel][event->data[0]];
		if (event->status == MIDI_NOTE_ON && event->data[1] > 0) {
			if (key->note) {
				key->note->length =
					fmin(key->note->length, event->time - key->note->time);
			}
			event->kind = SCORE_NOTE;
			event->length = builder->end_tick - event->time;
			key->note = event;
			key->offs_owed++;
			continue;
		}
		event->kind = SCORE_NOTHING;
		if (key->offs_owed > 0) {
			key->note->length = event->time - key->note->time;
			key->offs_owed--;
		}
	}
}

void builder_begin(struct score_builder *builder, struct score *score, struct fault *fault) {
	*builder = (struct score_builder){
		.score = score, .fault = fault, .loop_depth = SCORE_LOOP_DEPTH};
	score->channel_count = MIDI_CHANNELS;
	score->drum_channels[MIDI_DRUM_CHANNEL] = true;
	add_change(builder, (struct tempo_change){.quarter_seconds = DEFAULT_QUARTER_SECONDS,
						  .beats = 4,
						  .note = 4});
}

// Turns ticks into seconds, and leaves out what is never played.
static void time_events(struct score_builder *builder) {
	struct score *score = builder->score;
	size_t kept = 0;
	for (size_t i = 0; i < score->event_count; i++) {
		struct score_event event = score->events[i];
		double end = tempo_map_seconds(&builder->tempo, fmax(event.time + event.length, 0));
		event.time = tempo_map_seconds(&builder->tempo, fmax(event.time, 0));
		event.length = fmin(end - event.time, SCORE_SECONDS_MAX);
		if (event.kind == SCORE_LOOP_END) {
			event.time = fmin(event.time, score->length);
		}
		if (event.kind != SCORE_NOTHING && event.time <= score->length) {
			score->notes += event.kind == SCORE_NOTE;
			score->events[kept++] = event;
		}
	}
	score->event_count = kept;
}

static bool can_repeat(double seconds, size_t events) {
	return seconds >= fmax(LOOP_SECONDS_MIN, (double)events * LOOP_SECONDS_PER_EVENT);
}

static bool has_notes_from(const struct score *score, size_t index) {
	while (index < score->event_count && score->events[index].kind != SCORE_NOTE) {
		index++;
	}
	return index < score->event_count;
}

static void close_loop(struct score_builder *builder, struct score_event *start,
		       struct score_event *end) {
	struct score *score = builder->score;
	size_t index = (size_t)(start - score->events);
	bool is_main = !score->main_loop && (start->value == 0 || builder->counted_loop_is_main);
	bool is_ending = is_main && builder->silent_loop_ends &&
			 (score->plays_once || !has_notes_from(score, index));
	score->plays_once |= is_ending;
	if (is_ending || end->data[0] == BUILDER_LOOP_BREAK ||
	    !can_repeat(end->time - start->time, (size_t)(end - start))) {
		start->kind = end->kind = SCORE_NOTHING;
		return;
	}
	end->value = (uint32_t)index;
	if (is_main) {
		score->main_loop = end;
	}
}

// Pairs each end with the innermost open start, and disables those that have no partner.
static void match_loops(struct score_builder *builder) {
	struct score *score = builder->score;
	struct score_event *open[SCORE_LOOP_DEPTH];
	unsigned depth = 0;
	for (size_t i = 0; i < score->event_count; i++) {
		struct score_event *event = &score->events[i];
		if (event->kind == SCORE_LOOP_START && depth < builder->loop_depth) {
			open[depth++] = event;
		} else if (event->kind == SCORE_LOOP_END && depth > 0) {
			close_loop(builder, open[--depth], event);
		} else if (event->kind == SCORE_LOOP_START || event->kind == SCORE_LOOP_END) {
			event->kind = SCORE_NOTHING;
		}
	}
	while (depth > 0) {
		open[--depth]->kind = SCORE_NOTHING;
	}
	if (!score->main_loop && !can_repeat(score->length - score->start, score->event_count)) {
		score->plays_once = true;
	}
}

static void index_events(struct score *score) {
	uint32_t run = 0;
	for (size_t i = score->event_count; i-- > 0;) {
		struct score_event *event = &score->events[i];
		score->has_tunings |= event->kind == SCORE_SYSEX;
		run = score_is_flow(event) || event->kind == SCORE_SYSEX ? 0 : run + 1;
		event->plain_run = run;
	}
}

static bool selects_drum_bank(const struct score *score) {
	bool xg = false;
	for (size_t i = 0; i < score->event_count; i++) {
		const struct score_event *event = &score->events[i];
		if (event->kind == SCORE_RESET) {
			xg = event->value;
		} else if (event->kind == SCORE_MESSAGE && event->status == MIDI_CONTROL &&
			   event->data[0] == CONTROL_BANK &&
			   !score->drum_channels[event->channel] &&
			   midi_is_drum_bank(event->data[1], xg)) {
			return true;
		}
	}
	return false;
}

static void find_beats(struct score_builder *builder) {
	struct score *score = builder->score;
	size_t count = tempo_map_beats(&builder->tempo, score->length, NULL, BEATS_MAX);
	size_t room = 0;
	score->beats = grow(builder, NULL, &room, count * sizeof(*score->beats));
	if (builder_ok(builder)) {
		score->beat_count =
			tempo_map_beats(&builder->tempo, score->length, score->beats, count);
	}
}

static void complete(struct score_builder *builder) {
	struct score *score = builder->score;
	tempo_map_finish(&builder->tempo);
	score->length = builder->end_seconds > 0
				? builder->end_seconds
				: tempo_map_seconds(&builder->tempo, builder->end_tick);
	if (score->length > SCORE_SECONDS_MAX) {
		fault_set(builder->fault, FAULT_LIMIT, "lasts %.0f hours, expected at most %d",
			  ceil(score->length / 3600), SCORE_SECONDS_MAX / 3600);
		return;
	}
	score->start = fmin(tempo_map_seconds(&builder->tempo, builder->start_tick), score->length);
	builder_sort(builder);
	time_events(builder);
	if (score->notes == 0 && builder->damage.code != FAULT_NONE) {
		*builder->fault = builder->damage;
		return;
	}
	match_loops(builder);
	index_events(score);
	score->selects_drum_bank = selects_drum_bank(score);
	find_beats(builder);
}

bool builder_finish(struct score_builder *builder) {
	if (builder_ok(builder)) {
		complete(builder);
	}
	free(builder->tempo.changes);
	budget_release(builder->score->budget, builder->change_room);
	builder->score->reserved -= builder->change_room;
	return builder_ok(builder);
}
