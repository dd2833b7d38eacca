#include "formats/score/smf.h"

#include <ctype.h>
#include <math.h>
#include <sys/param.h>

#include "formats/riff.h"
#include "formats/score/smf_tracks.h"

#define HEADER_FIELDS_SIZE 6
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
	for (struct midi_event event; smf_next_event(&track, &event);) {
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
	for (struct midi_event event; scan->is_emidi && smf_next_event(&track, &event);) {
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
	for (struct midi_event event; smf_next_event(&track, &event);) {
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
	for (struct midi_event event; smf_next_event(&track, &event);) {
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

static bool add_tracks(struct score_builder *builder, struct reader file, unsigned count) {
	struct scan scan = {NO_TICK, NO_TICK, NO_TICK};
	struct reader ahead = file;
	struct smf_extent extent;
	for (unsigned i = 0; i < count && smf_next_track(&ahead, &extent, NULL); i++) {
		scan_track(&scan, smf_whole_events(builder, extent));
	}
	for (unsigned i = 0; i < count && smf_next_track(&file, &extent, NULL); i++) {
		add_track(builder, &scan, smf_whole_events(builder, extent));
	}
	add_song_loop(builder, &scan);
	builder_pair_notes(builder);
	return reader_ok(&file);
}

// Other players go by the header if it claims fewer tracks than there are, and so does this.
static unsigned count_tracks(struct score_builder *builder, struct reader file, unsigned claimed) {
	struct warning *warning = &builder->score->warning;
	unsigned found = 0;
	for (struct smf_extent extent; smf_next_track(&file, &extent, warning);) {
		found++;
	}
	if (found < claimed) {
		builder_report_damage(builder, file, "the header claims %u tracks, found %u",
				      claimed, found);
	} else if (found > claimed) {
		warning_add(warning, "the header claims %u tracks, found %u", claimed, found);
	}
	return claimed > 0 && claimed < found ? claimed : found;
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

static void find_embedded_bank(struct score *score, struct reader chunks) {
	struct chunk bank, info, offset;
	if (!riff_find(chunks, "DLS sfbk", &bank, &score->warning) || !chunk_is(&bank, "RIFF")) {
		return;
	}
	score->embedded_bank.start = bank.body.origin + bank.body.position - RIFF_HEADER_SIZE;
	score->embedded_bank.size = reader_left(&bank.body) + RIFF_HEADER_SIZE;
	if (riff_find(chunks, "INFO", &info, &score->warning) &&
	    riff_find(info.body, "DBNK", &offset, &score->warning) && reader_left(&offset.body)) {
		score->embedded_bank.bank_offset = reader_u8(&offset.body) & MIDI_MAX;
	}
}

static bool unwrap_rmi(struct score *score, struct reader *file) {
	struct reader chunks = riff_contents(*file, &score->warning);
	struct chunk data;
	if (!riff_require(chunks, "data", &data, &score->warning)) {
		return false;
	}
	find_embedded_bank(score, chunks);
	*file = data.body;
	// A size that is too small leads into the tracks. They give their own lengths.
	struct reader rest = chunks;
	reader_seek(&rest, (size_t)(data.body.origin - chunks.origin));
	size_t before_bank = (size_t)(score->embedded_bank.start - data.body.origin);
	if (warning_text(&score->warning)) {
		*file = reader_slice(&rest, MIN(before_bank, reader_left(&rest)));
	}
	return file->size <= SCORE_FILE_MAX ||
	       fault_set(file->fault, FAULT_LIMIT, "has %zu bytes of MIDI, expected at most %d",
			 file->size, SCORE_FILE_MAX);
}

static bool add_separate_track(struct score_builder *builder, struct reader file, unsigned index) {
	struct smf_extent extent;
	for (unsigned i = 0; i < index && smf_next_track(&file, &extent, NULL); i++) {
	}
	return add_tracks(builder, file, 1);
}

bool smf_parse(struct score_builder *builder, struct reader file, unsigned sequence) {
	struct score *score = builder->score;
	struct reader start = file;
	if (reader_match(&start, "RIFF") && !unwrap_rmi(score, &file)) {
		return false;
	}
	if (!reader_match(&file, "MThd")) {
		return reader_fail(&file, "expected a MIDI header");
	}
	uint32_t header_size = reader_be32(&file);
	start = file;
	unsigned format = reader_be16(&file), claimed_tracks = reader_be16(&file);
	if (format > FORMAT_SEPARATE_TRACKS) {
		return reader_fail(&start, "format %u, expected 0 to 2", format);
	}
	if (!read_division(&builder->tempo, &file)) {
		return false;
	}
	// A longer header is allowed. A wrong size is passed over by the search for the first
	// track.
	struct reader ahead = start;
	if (header_size <= reader_left(&ahead) && reader_skip(&ahead, header_size) &&
	    reader_match(&ahead, "MTrk")) {
		reader_seek(&file, start.position + header_size);
	} else if (header_size != HEADER_FIELDS_SIZE) {
		warning_add(&score->warning, "the header's size is wrong");
	}
	unsigned tracks = count_tracks(builder, file, claimed_tracks);
	if (tracks == 0) {
		return reader_fail(&file, "cut short: expected a track");
	}
	score->format = "midi";
	builder->silent_loop_ends = true;
	score->sequence_count = format == FORMAT_SEPARATE_TRACKS ? tracks : 1;
	return format == FORMAT_SEPARATE_TRACKS ? add_separate_track(builder, file, sequence)
						: add_tracks(builder, file, tracks);
}
