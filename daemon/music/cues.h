// Puts cues in a track's ring, thinned so that the ring never fills. A music thread therefore
// never waits for room, and which cues are left out depends on the music alone.
#ifndef FFSND_CUES_H
#define FFSND_CUES_H

#include "mixer/playback/track_buffer.h"

struct cue_allowance {
	double spent; // falls as the music goes by
	double frame;
};

struct cues {
	struct track_buffer *track;
	unsigned rate;
	struct cue_allowance loops, notices;
};

void cues_put(struct cues *cues, const struct cue *cue);

#endif
