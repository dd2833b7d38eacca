// The block that is being mixed.
#ifndef FFSND_MIX_BLOCK_H
#define FFSND_MIX_BLOCK_H

#include "mixer/master/master.h"
#include "mixer/spatial/binaural.h"
#include "mixer/values/channel_gains.h"

#define MIX_BLOCK_TAIL_BLOCKS (BINAURAL_HISTORY / MIX_BLOCK + 1)

// A plane outside `used` is all zeros.
struct mix_block {
	struct master_input master_input;
	alignas(64) float ears[MIX_BLOCK];
	float scratch[CHANNELS_MAX][MIX_BLOCK];
	// What the HRTF still owes to later blocks, for voices that are gone.
	float tails[MIX_BLOCK_TAIL_BLOCKS][HRTF_EARS][MIX_BLOCK];
	unsigned hrtf_tail_blocks;
	plane_set used;
	float *planes[PLANE_COUNT];
};

// The canvas must be all zeros, and must not move afterwards.
void mix_block_init(struct mix_block *block);
void mix_block_open(struct mix_block *block);
// Passes the block to the end of the chain, and wipes it.
const struct master_output *mix_block_close(struct mix_block *block, struct master *master);

// Moves what was mixed into PLANE_EARS to the front pair, through a voice's HRTF.
void mix_block_render_ears(struct mix_block *block, struct binaural *binaural,
			   const struct hrtf *hrtf, const float direction[3], float spread);
// For a voice that has left the HRTF. Gives true while more of its tail is to come.
bool mix_block_flush_ears(struct mix_block *block, struct binaural *binaural);
// Takes the whole tail of a voice whose last block this is.
void mix_block_take_hrtf_tail(struct mix_block *block, struct binaural *binaural);

#endif
