#include "formats/score/smf_tracks.h"

#include <ctype.h>
#include <string.h>

#include "formats/chunk.h"

#define TRACK_ID "MTrk"
#define END_OF_TRACK "\xff\x2f\x00"
#define SIZE_OF(text) (sizeof(text) - 1)

static bool has_track_at(struct reader file, size_t distance) {
	return reader_skip(&file, distance) && reader_match(&file, TRACK_ID);
}

// The standard lets a file hold chunks of any other kind.
static bool skip_other_chunk(struct reader *file) {
	struct reader ahead = *file;
	for (size_t i = 0; i < SIZE_OF(TRACK_ID); i++) {
		if (!isprint(reader_u8(&ahead))) {
			return false;
		}
	}
	uint32_t size = reader_be32(&ahead);
	return size <= reader_left(&ahead) && reader_skip(file, CHUNK_HEADER_SIZE + (size_t)size);
}

static bool find_track_header(struct reader *file, struct warning *warning) {
	while (reader_left(file) >= CHUNK_HEADER_SIZE && !has_track_at(*file, 0) &&
	       skip_other_chunk(file)) {
	}
	const uint8_t *here = file->bytes + file->position;
	const uint8_t *found = memmem(here, reader_left(file), TRACK_ID, SIZE_OF(TRACK_ID));
	if (reader_left(file) > 0 && found != here) {
		warning_add(warning, found ? "junk before a track" : "junk after the last track");
	}
	return found && reader_skip(file, (size_t)(found - here)) &&
	       reader_left(file) >= CHUNK_HEADER_SIZE;
}

static bool can_end_after(const struct reader *track, size_t size) {
	const uint8_t *bytes = track->bytes + track->position;
	if (size >= reader_left(track)) {
		return size == reader_left(track);
	}
	return has_track_at(*track, size) ||
	       (size >= SIZE_OF(END_OF_TRACK) && memcmp(bytes + size - SIZE_OF(END_OF_TRACK),
							END_OF_TRACK, SIZE_OF(END_OF_TRACK)) == 0);
}

bool smf_next_track(struct reader *file, struct smf_extent *extent, struct warning *warning) {
	if (!find_track_header(file, warning)) {
		return false;
	}
	reader_skip(file, SIZE_OF(TRACK_ID));
	extent->claimed_size = reader_be32(file);
	const uint8_t *bytes = file->bytes + file->position;
	size_t size;
	if (can_end_after(file, extent->claimed_size)) { // though it may take in the next track
		const uint8_t *end = memmem(bytes, extent->claimed_size, END_OF_TRACK TRACK_ID,
					    SIZE_OF(END_OF_TRACK TRACK_ID));
		size = end ? (size_t)(end - bytes) + SIZE_OF(END_OF_TRACK) : extent->claimed_size;
	} else {
		const uint8_t *next = memmem(bytes, reader_left(file), TRACK_ID, SIZE_OF(TRACK_ID));
		size = next ? (size_t)(next - bytes) : reader_left(file);
	}
	if (size != extent->claimed_size) {
		warning_add(warning, "a track's length disagrees with the file");
	}
	extent->bytes = reader_slice(file, size);
	return true;
}

bool smf_next_event(struct smf_track *track, struct midi_event *event) {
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
		warning_add(track->warning, "data without a status byte is ignored");
		*event = (struct midi_event){.status = MIDI_SYSEX_END}; // which nothing acts on
		return reader_skip(reader, 2);
	}
	if (status < MIDI_SYSEX) {
		track->running_status = status;
	}
	if (!midi_read_event(reader, status, event, track->warning)) {
		return false;
	}
	track->ended = midi_is_meta(event, META_END);
	return !track->ended;
}

// Reads to End of Track, or as far as the events are whole, and gives the bytes that those take.
// The track's `ended` and `damage` say which it was.
static size_t measure(struct smf_track *track, struct fault *damage) {
	damage->code = FAULT_NONE;
	track->reader.fault = damage;
	size_t size = 0;
	for (struct midi_event event; smf_next_event(track, &event);) {
		size = track->reader.position;
	}
	return track->ended ? track->reader.position : size;
}

struct reader smf_whole_events(struct score_builder *builder, struct smf_extent extent) {
	struct fault damage;
	struct smf_track track = {.reader = extent.bytes};
	if (extent.claimed_size < extent.bytes.size) {
		measure(&track, &damage);
		if (!track.ended) { // so the length was right, and what follows is junk
			extent.bytes.size = extent.claimed_size;
		}
	}
	track = (struct smf_track){.reader = extent.bytes, .warning = &builder->score->warning};
	size_t size = measure(&track, &damage);
	if (!track.ended && damage.code == FAULT_NONE && extent.claimed_size > size) {
		reader_fail(&track.reader, "a track is cut short");
	}
	if (damage.code != FAULT_NONE) {
		builder_note_damage(builder, &damage);
	} else if (!track.ended) {
		warning_add(track.warning, "a track has no End of Track");
	} else if (size < extent.bytes.size) {
		warning_add(track.warning, "junk after an End of Track");
	}
	return reader_slice(&extent.bytes, size);
}
