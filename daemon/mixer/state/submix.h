// A set of planes that sources are mixed into: a partition's, or the buffer of an insert on a bus.
#ifndef FFSND_SUBMIX_H
#define FFSND_SUBMIX_H

#include "common/list.h"
#include "mixer/spatial/binaural.h"
#include "mixer/values/channel_gains.h"

#define HRTF_TAIL_BLOCKS (BINAURAL_HISTORY / MIX_BLOCK + 1)

struct submix {
	float *planes[PLANE_COUNT];
	struct list link; // in the mix block's targets, unless it is an insert's
	// The HRTF tails of voices that have ended or paused, from the next block on.
	unsigned hrtf_tail_blocks;
	float hrtf_tails[HRTF_TAIL_BLOCKS][HRTF_EARS][MIX_BLOCK];
	struct binaural_mix hrtf; // joins the front pair as the block closes
};

// Takes the whole tail of a voice whose last block is being mixed.
void submix_take_hrtf_tail(struct submix *target, struct binaural *binaural);
// Moves the tails that `from` still holds to `to`.
void submix_pass_hrtf_tails(struct submix *from, struct submix *to);
// Starts a block with the next part of the tails. `hrtf_tail_blocks` must be above 0.
void submix_play_hrtf_tails(struct submix *target);

#endif
