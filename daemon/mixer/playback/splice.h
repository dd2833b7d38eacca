// De-clicks the discontinuities of a ring buffer or a queue: an underrun, its end, a flush, and the
// removal of what is playing. They cannot be foreseen, so the last sample is held and crossfaded
// into whatever follows, silence included.
#ifndef FFSND_SPLICE_H
#define FFSND_SPLICE_H

#include "mixer/playback/playhead.h"

struct splice {
	unsigned length, left; // frames of the crossfade
	bool at_start;         // the first frames are yet to come, and are left as they are
	bool underrun;
	uint64_t skipped_to; // the playhead's, when last seen
	float last[CHANNELS_MAX], held[CHANNELS_MAX];
};

void splice_init(struct splice *splice, const struct playhead *head, unsigned length,
		 bool at_start);
// For a block in which the playhead gave frames `first` to `end`, and silence for the rest. Gives
// the frame that it now falls silent on. The sound is not over while `left` is above 0.
unsigned splice_block(struct splice *splice, const struct playhead *head, unsigned first,
		      unsigned end, float planes[][DSP_BLOCK]);
// The next block does not follow on from the last, though the playhead cannot tell.
void splice_break(struct splice *splice);
// Forgets the held sample, for a source that is inaudible for now.
void splice_reset(struct splice *splice);

#endif
