// Smooths the breaks in a feed: where it runs dry, comes back or is flushed. A break cannot be seen
// coming, so the last sample is held, and crossfades into whatever follows, silence included.
#ifndef FFSND_SPLICE_H
#define FFSND_SPLICE_H

#include "mixer/playback/playhead.h"

struct splice {
	unsigned length, left; // frames of the crossfade
	bool at_top;           // the first frames are yet to come, and are left as they are
	bool dry;
	uint64_t flushed; // the feed's, when last seen
	float last[CHANNELS_MAX], held[CHANNELS_MAX];
};

void splice_init(struct splice *splice, const struct frame_ring *ring, unsigned length,
		 bool at_top);
// For a block in which the playhead gave frames `first` to `end`, and silence for the rest. Gives
// the frame that it now falls silent on. The sound is not over while `left` is above 0.
unsigned splice_block(struct splice *splice, const struct playhead *head, unsigned first,
		      unsigned end, float planes[][DSP_BLOCK]);
// For a sound that cannot be heard for now, and so has nothing to hold.
void splice_reset(struct splice *splice);

#endif
