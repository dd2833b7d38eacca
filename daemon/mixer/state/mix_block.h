// The block that is being mixed: the planes that sources add to, and their way through the inserts
// to the master section.
#ifndef FFSND_MIX_BLOCK_H
#define FFSND_MIX_BLOCK_H

#include "mixer/master/master.h"
#include "mixer/state/insert.h"

struct mix_block {
	struct master_input master_input;
	alignas(64) float hrtf_input[MIX_BLOCK]; // PLANE_HRTF of every target
	float scratch[CHANNELS_MAX][MIX_BLOCK];
	// A plane outside this set is all zeros. Mixing into an insert's plane marks it here too.
	plane_set used;
	struct list inserts; // of all clients; each comes before the one that it feeds
	struct list targets; // one for each partition
};

// The block must be all zeros, and must not move afterwards.
void mix_block_init(struct mix_block *block);
// Points a partition's target at the block's speakers, and at the sends of its own reverb units.
void mix_block_add_target(struct mix_block *block, struct submix *target,
			  struct reverb_units *reverbs);
void mix_block_open(struct mix_block *block);
// Runs the inserts and the master section on the block that starts on `frame`, and clears it.
const struct master_output *mix_block_close(struct mix_block *block, struct master *master,
					    uint64_t frame);

// False while an insert has a tail to play, or needs more blocks to fade out.
bool mix_block_inserts_are_idle(const struct mix_block *block);

// True if nothing has been mixed, and nothing is left over for later blocks.
bool mix_block_is_idle(const struct mix_block *block);

#endif
