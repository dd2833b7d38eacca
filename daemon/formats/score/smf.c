#include "formats/score/smf.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

#include "formats/chunk.h"

#define SMF_CHUNKS (CHUNK_IFF | CHUNK_UNPADDED)
#define FORMAT_SEPARATE_TRACKS 2
#define DIVISION_SMPTE 0x8000
#define DROP_FRAME_RATE 29
#define NO_TICK (-1)

// Apogee's extensions. Other makers use some of the same numbers for other things.
enum emidi_control {
	EMIDI_INCLUDE = 110,
	EMIDI_EXCLUDE = 111,
	EMIDI_PROGRAM = 112,
	EMIDI_VOLUME = 113,
	EMIDI_TRACK_LOOP = 116, // each loop's end is the next number
	EMIDI_SONG_LOOP = 118,
	EMIDI_LAST = 119,
};
#define EMIDI_GENERAL_MIDI 0
#define EMIDI_DEVICE_LAST 9
#define EMIDI_ALL_DEVICES 127
#define RPG_MAKER_LOOP 111

struct smf_track {
	struct reader reader;
	double tick;
	uint8_t running_status;
};

// What must be known of all tracks before the controllers 110 to 119 can be understood.
struct scan {
	double marked_start, marked_end, rpg_maker_start; // ticks
	bool has_include, is_emidi;
	unsigned loop_control;     // the kind of EMIDI loop to follow, or 0
	const uint8_t *loop_track; // the first to have such a loop, whose loop all tracks follow
};

// What an EMIDI track says of itself.
struct track_role {
	bool silent; // it is some other device's version
	bool own_program, own_volume;
};

// False at the end of the track, and on failure.
static bool next_event(struct smf_track *track, struct midi_event *event) {
	struct reader *reader = &track->reader;
	if (reader_left(reader) == 0) {
		return false;
	}
	track->tick += midi_read_quantity(reader);
	struct reader after_status = *reader;
	uint8_t status = reader_u8(&after_status);
	if (status > MIDI_MAX) {
		*reader = after_status;
	} else if (track->running_status) {
		status = track->running_status;
	} else {
		reader_fail(reader, "expected a status byte, found 0x%02x", status);
		return false;
	}
	if (status < MIDI_SYSEX) {
		track->running_status = status;
	}
	return midi_read_event(reader, status, event) && !midi_is_meta(event, META_END);
}

// Whether the marker says `word`, in any letter case and with any spacing.
static bool is_marker(const struct midi_event *event, const char *word) {
	if (!midi_is_meta(event, META_MARKER) && !midi_is_meta(event, META_CUE_POINT)) {
		return false;
	}
	for (size_t i = 0; i < event->body.size; i++) {
		uint8_t letter = event->body.bytes[i];
		if (letter > ' ' && letter != '_' && tolower(letter) != *word++) {
			return false;
		}
	}
	return *word == '\0';
}

static bool is_note_on(const struct midi_event *event) {
	return event->status == MIDI_NOTE_ON && event->data[1] > 0;
}

static void scan_control(struct scan *scan, const struct smf_track *track, unsigned number,
			 unsigned value) {
	if (number == EMIDI_INCLUDE) {
		scan->has_include = true;
		scan->is_emidi |= value != EMIDI_GENERAL_MIDI && value <= EMIDI_DEVICE_LAST;
	} else if (number == RPG_MAKER_LOOP) {
		scan->rpg_maker_start = fmax(scan->rpg_maker_start, track->tick);
	} else if ((number == EMIDI_TRACK_LOOP + 1 || number == EMIDI_SONG_LOOP + 1) &&
		   value == MIDI_MAX && number - 1 > scan->loop_control) {
		scan->is_emidi = true;
		scan->loop_control = number - 1;
		scan->loop_track = track->reader.bytes;
	}
}

static void scan_track(struct scan *scan, struct reader body) {
	struct smf_track track = {.reader = body};
	for (struct midi_event event; next_event(&track, &event);) {
		if (event.status == MIDI_CONTROL) {
			scan_control(scan, &track, event.data[0], event.data[1]);
		} else if (scan->marked_start == NO_TICK && is_marker(&event, "loopstart")) {
			scan->marked_start = track.tick;
		} else if (scan->marked_end == NO_TICK && is_marker(&event, "loopend")) {
			scan->marked_end = track.tick;
		}
	}
}

static bool has_markers(const struct scan *scan) {
	return scan->marked_start != NO_TICK || scan->marked_end != NO_TICK;
}

static struct track_role find_role(const struct scan *scan, struct reader body) {
	struct track_role role = {0};
	bool has_notes = false, names_devices = false, included = false, excluded = false;
	struct smf_track track = {.reader = body};
	for (struct midi_event event; scan->is_emidi && next_event(&track, &event);) {
		bool names_us = event.data[1] == EMIDI_GENERAL_MIDI;
		has_notes |= is_note_on(&event);
		if (!has_notes && midi_is_control(&event, EMIDI_INCLUDE)) {
			names_devices = true;
			included |= names_us || event.data[1] == EMIDI_ALL_DEVICES;
		}
		excluded |= !has_notes && midi_is_control(&event, EMIDI_EXCLUDE) && names_us;
		role.own_program |= midi_is_control(&event, EMIDI_PROGRAM);
		role.own_volume |= midi_is_control(&event, EMIDI_VOLUME);
	}
	role.silent = excluded || (names_devices && !included);
	return role;
}

// Gives false if the message is not for a General MIDI synthesiser.
static bool apply_role(struct track_role role, struct midi_event *event) {
	if (role.silent || (role.own_program && event->status == MIDI_PROGRAM) ||
	    (role.own_volume && midi_is_control(event, CONTROL_VOLUME))) {
		return false;
	}
	if (role.own_program && midi_is_control(event, EMIDI_PROGRAM)) {
		event->status = MIDI_PROGRAM;
		event->data[0] = event->data[1];
	} else if (role.own_volume && midi_is_control(event, EMIDI_VOLUME)) {
		event->data[0] = CONTROL_VOLUME;
	}
	return event->status != MIDI_CONTROL || event->data[0] < EMIDI_INCLUDE ||
	       event->data[0] > EMIDI_LAST;
}

static void add_loop(struct score_builder *builder, double start, double end, unsigned passes) {
	if (start < end) {
		builder_add(builder, RANK_LOOP_START,
			    (struct score_event){
				    .time = start, .kind = SCORE_LOOP_START, .value = passes});
		builder_add(builder, RANK_LOOP_END,
			    (struct score_event){.time = end, .kind = SCORE_LOOP_END});
	}
}

static void add_emidi_loops(struct score_builder *builder, struct reader body, unsigned control) {
	struct smf_track track = {.reader = body};
	double start = 0;
	unsigned jumps = 0;
	for (struct midi_event event; next_event(&track, &event);) {
		if (midi_is_control(&event, control)) {
			start = track.tick;
			jumps = event.data[1];
		} else if (midi_is_control(&event, control + 1) && event.data[1] == MIDI_MAX) {
			add_loop(builder, start, track.tick, jumps ? jumps + 1 : 0);
			start = INFINITY;
		}
	}
}

static void add_track(struct score_builder *builder, const struct scan *scan, struct reader body) {
	if (body.bytes == scan->loop_track && !has_markers(scan)) {
		add_emidi_loops(builder, body, scan->loop_control);
	}
	struct track_role role = find_role(scan, body);
	struct smf_track track = {.reader = body};
	for (struct midi_event event; next_event(&track, &event);) {
		if (event.status < MIDI_SYSEX
			    ? apply_role(role, &event)
			    : !is_marker(&event, "loopstart") && !is_marker(&event, "loopend")) {
			builder_add_midi(builder, track.tick, &event);
		}
	}
	builder->end_tick = fmax(builder->end_tick, track.tick);
}

static void add_song_loop(struct score_builder *builder, const struct scan *scan) {
	if (has_markers(scan)) {
		add_loop(builder, fmax(scan->marked_start, 0),
			 scan->marked_end == NO_TICK ? BUILDER_END_TICK : scan->marked_end, 0);
	} else if (scan->rpg_maker_start != NO_TICK && !scan->has_include && !scan->is_emidi) {
		add_loop(builder, scan->rpg_maker_start, BUILDER_END_TICK, 0);
	}
}

// Joins each note-on to its note-off. When a key is struck again while it is down, the new note
// lasts until the last of the offs that are owed, so it is neither cut short nor left hanging.
static void pair_notes(struct score_builder *builder) {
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

static bool next_track(struct reader *file, struct reader *body) {
	for (struct chunk chunk; chunk_next(file, SMF_CHUNKS, &chunk);) {
		if (chunk_is(&chunk, "MTrk")) {
			*body = chunk.body;
			return true;
		}
	}
	return reader_fail(file, "cut short: expected another track");
}

static bool add_tracks(struct score_builder *builder, struct reader file, unsigned count) {
	struct scan scan = {NO_TICK, NO_TICK, NO_TICK};
	struct reader ahead = file, body;
	for (unsigned i = 0; i < count && next_track(&ahead, &body); i++) {
		scan_track(&scan, body);
	}
	for (unsigned i = 0; i < count && next_track(&file, &body); i++) {
		add_track(builder, &scan, body);
	}
	add_song_loop(builder, &scan);
	pair_notes(builder);
	return reader_ok(&file);
}

static bool read_division(struct tempo_map *tempo, struct reader *header) {
	struct reader start = *header;
	unsigned division = reader_be16(header);
	if (!(division & DIVISION_SMPTE)) {
		tempo->quarter_ticks = division;
		return division > 0 || reader_fail(&start, "a quarter note of no ticks");
	}
	unsigned frame_rate = 256 - (division >> 8), frame_ticks = division & 0xff;
	if (frame_ticks == 0) {
		return reader_fail(&start, "an SMPTE frame of no ticks");
	}
	tempo->tick_seconds =
		(frame_rate == DROP_FRAME_RATE ? 1.001 / 30 : 1.0 / frame_rate) / frame_ticks;
	return true;
}

static bool unwrap_rmi(struct reader *file) {
	struct chunk riff, data;
	// Some writers count the RIFF header in its own size.
	if (!chunk_next(file, CHUNK_RIFF | CHUNK_CLAMPED, &riff) ||
	    !chunk_require(riff.body, CHUNK_RIFF, "data", &data)) {
		return false;
	}
	*file = data.body;
	return true;
}

bool smf_parse(struct score_builder *builder, struct reader file, unsigned sequence) {
	if (memcmp(file.bytes, "RIFF", 4) == 0 && !unwrap_rmi(&file)) {
		return false;
	}
	struct reader start = file;
	struct chunk header;
	if (!chunk_next(&file, SMF_CHUNKS, &header) || !chunk_is(&header, "MThd")) {
		return reader_fail(&start, "expected a MIDI header");
	}
	start = header.body;
	unsigned format = reader_be16(&header.body), tracks = reader_be16(&header.body);
	if (format > FORMAT_SEPARATE_TRACKS || tracks == 0) {
		return reader_fail(&start, "format %u with %u tracks; expected 0 to 2, with some",
				   format, tracks);
	}
	if (!read_division(&builder->tempo, &header.body)) {
		return false;
	}
	builder->score->format = "midi";
	builder->silent_loop_ends = true;
	if (format != FORMAT_SEPARATE_TRACKS) {
		builder->score->sequence_count = 1;
		return add_tracks(builder, file, tracks);
	}
	builder->score->sequence_count = tracks;
	for (unsigned i = 0; i < tracks; i++) {
		struct reader body;
		if ((i == sequence && !add_tracks(builder, file, 1)) || !next_track(&file, &body)) {
			return false;
		}
	}
	return true;
}
