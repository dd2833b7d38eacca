#include "mixer/state/mix_block.h"

void mix_block_init(struct mix_block *block) {
	float **planes = block->target.planes;
	for (unsigned speaker = 0; speaker < SPEAKER_COUNT; speaker++) {
		planes[speaker] = block->master_input.dry[speaker];
	}
	planes[PLANE_HRTF] = block->hrtf_input;
	for (unsigned unit = 0; unit < MIX_REVERB_UNITS; unit++) {
		planes[SEND_PLANE(unit)] = block->master_input.sends[unit][0];
		planes[SEND_PLANE(unit) + 1] = block->master_input.sends[unit][1];
	}
	list_init(&block->inserts);
}

static void open_target(struct mix_block *block, struct submix *target) {
	if (target->hrtf_tail_blocks) {
		submix_play_hrtf_tails(target);
		block->used |= FRONT_PLANES;
	}
}

void mix_block_open(struct mix_block *block) {
	open_target(block, &block->target);
	list_for_each(link, &block->inserts) {
		open_target(block, &insert_of(link)->input);
	}
}

const struct master_output *mix_block_close(struct mix_block *block, struct master *master,
					    uint64_t frame) {
	list_for_each(link, &block->inserts) {
		block->used |= insert_process(insert_of(link), frame);
	}
	block->master_input.dry_used = block->used & (PLANE_BIT(SPEAKER_COUNT) - 1);
	for (unsigned unit = 0; unit < MIX_REVERB_UNITS; unit++) {
		block->master_input.send_used[unit] = block->used & SEND_PLANES(unit);
	}
	const struct master_output *output = master_block(master, &block->master_input);
	for_each_bit(index, block->used) {
		plane_clear(block->target.planes[index]);
	}
	block->used = 0;
	return output;
}

bool mix_block_inserts_are_idle(const struct mix_block *block) {
	list_for_each(link, &block->inserts) {
		if (!insert_is_idle(insert_of(link))) {
			return false;
		}
	}
	return true;
}
