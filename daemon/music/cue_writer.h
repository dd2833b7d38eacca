// Writes cues to a track's queue, rate-limited so that it never fills. A music thread therefore
// never waits for room, and which cues are left out depends on the music alone.
#ifndef FFSND_CUE_WRITER_H
#define FFSND_CUE_WRITER_H

#include "mixer/playback/track_buffer.h"

struct rate_limit {
	double spent; // falls as the music goes by
	double frame;
};

struct cue_writer {
	struct track_buffer *track;
	unsigned rate;
	struct rate_limit loops, notices;
};

void cue_writer_put(struct cue_writer *cues, const struct cue *cue);

#endif
