#include "mixer/state/mix_block.h"

#include <string.h>

#include "dsp/plane.h"

#define FRONT_PLANES (PLANE_BIT(SPEAKER_FL) | PLANE_BIT(SPEAKER_FR))

void mix_block_init(struct mix_block *block) {
	for (unsigned speaker = 0; speaker < SPEAKER_COUNT; speaker++) {
		block->planes[speaker] = block->master_input.dry[speaker];
	}
	block->planes[PLANE_EARS] = block->ears;
	for (unsigned unit = 0; unit < MIX_REVERB_UNITS; unit++) {
		block->planes[SEND_PLANE(unit)] = block->master_input.sends[unit][0];
		block->planes[SEND_PLANE(unit) + 1] = block->master_input.sends[unit][1];
	}
}

void mix_block_open(struct mix_block *block) {
	if (!block->hrtf_tail_blocks) {
		return;
	}
	size_t size = sizeof(block->tails[0]);
	memcpy(block->master_input.dry, block->tails[0], size);
	block->used |= FRONT_PLANES;
	block->hrtf_tail_blocks--;
	memmove(block->tails, block->tails + 1, block->hrtf_tail_blocks * size);
	memset(block->tails[block->hrtf_tail_blocks], 0, size);
}

const struct master_output *mix_block_close(struct mix_block *block, struct master *master) {
	block->master_input.dry_used = block->used & (PLANE_BIT(SPEAKER_COUNT) - 1);
	for (unsigned unit = 0; unit < MIX_REVERB_UNITS; unit++) {
		block->master_input.send_used[unit] = block->used & SEND_PLANES(unit);
	}
	const struct master_output *output = master_block(master, &block->master_input);
	for_each_bit(index, block->used) {
		plane_clear(block->planes[index]);
	}
	block->used = 0;
	return output;
}

void mix_block_render_ears(struct mix_block *block, struct binaural *binaural,
			   const struct hrtf *hrtf, const float direction[3], float spread) {
	binaural_render(binaural, hrtf, block->ears, direction, spread,
			block->master_input.dry[SPEAKER_FL], block->master_input.dry[SPEAKER_FR]);
	plane_clear(block->ears);
	block->used = (block->used & ~PLANE_BIT(PLANE_EARS)) | FRONT_PLANES;
}

bool mix_block_flush_ears(struct mix_block *block, struct binaural *binaural) {
	block->used |= FRONT_PLANES;
	return binaural_flush(binaural, block->master_input.dry[SPEAKER_FL],
			      block->master_input.dry[SPEAKER_FR]);
}

void mix_block_take_hrtf_tail(struct mix_block *block, struct binaural *binaural) {
	unsigned blocks = 0;
	for (bool more = true; more && blocks < MIX_BLOCK_TAIL_BLOCKS; blocks++) {
		more = binaural_flush(binaural, block->tails[blocks][0], block->tails[blocks][1]);
	}
	block->hrtf_tail_blocks =
		blocks > block->hrtf_tail_blocks ? blocks : block->hrtf_tail_blocks;
	binaural_reset(binaural);
}
