// The block that is being mixed: the planes that sources add to, and their way through the inserts
// to each output's master section.
#ifndef FFSND_MIX_BLOCK_H
#define FFSND_MIX_BLOCK_H

#include "mixer/state/insert.h"
#include "mixer/state/mix_output.h"

struct mix_block {
	alignas(64) float hrtf_input[MIX_BLOCK]; // PLANE_HRTF of every target
	float scratch[CHANNELS_MAX][MIX_BLOCK];
	// A plane outside this set is all zeros, in every output and insert.
	plane_set used;
	struct list inserts;   // of all clients; each comes before the one that it feeds
	struct list targets;   // one for each partition and output
	unsigned output_count; // the later ones have never been used
	bool masters_changed;  // since mix_block_commit(); whoever changes one sets it
	struct mix_output outputs[MIX_OUTPUTS];
};

// The block must be all zeros, and must not move afterwards.
void mix_block_init(struct mix_block *block);
// Points a partition's target at an output's speakers, and at the sends of its own reverb units.
void mix_block_add_target(struct mix_block *block, unsigned output, struct submix *target,
			  struct reverb_units *reverbs);
void mix_block_open(struct mix_block *block);
// Runs the inserts and the master sections on the block that starts on `frame`, and clears it.
// Fills in `output_count` results.
void mix_block_close(struct mix_block *block, uint64_t frame,
		     const struct master_output *results[MIX_OUTPUTS]);
// These three are for every output.
void mix_block_set_return_gain(struct mix_block *block, float gain);
void mix_block_commit(struct mix_block *block);
bool mix_block_masters_are_quiet(const struct mix_block *block);

// False while an insert has a tail to play, or needs more blocks to fade out.
bool mix_block_inserts_are_idle(const struct mix_block *block);

// True if nothing has been mixed, and nothing is left over for later blocks.
bool mix_block_is_idle(const struct mix_block *block);

#endif
