// Finds the tracks of a Standard MIDI file and reads their events, also where lengths are wrong,
// tracks are cut short or junk lies between them.
#ifndef FFSND_SMF_TRACKS_H
#define FFSND_SMF_TRACKS_H

#include "formats/score/score_builder.h"

// Where a track lies in the file.
struct smf_extent {
	struct reader bytes; // up to the next track, if its length cannot be right
	uint32_t claimed_size;
};

struct smf_track {
	struct reader reader;
	double tick;
	uint8_t running_status;
	bool ended;              // by an End of Track
	struct warning *warning; // may be NULL
};

// Moves `file` past its next track. False if there is none.
bool smf_next_track(struct reader *file, struct smf_extent *extent, struct warning *warning);
// The part of a track that holds whole events, on which smf_next_event() cannot fail.
struct reader smf_whole_events(struct score_builder *builder, struct smf_extent extent);
// False at the end of the track, and on failure.
bool smf_next_event(struct smf_track *track, struct midi_event *event);

#endif
