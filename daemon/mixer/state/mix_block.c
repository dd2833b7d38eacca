#include "mixer/state/mix_block.h"

#define target_of(pointer) CONTAINER_OF(pointer, struct submix, link)

void mix_block_init(struct mix_block *block) {
	list_init(&block->inserts);
	list_init(&block->targets);
}

void mix_block_add_target(struct mix_block *block, struct submix *target,
			  struct reverb_units *reverbs) {
	float **planes = target->planes;
	for (unsigned speaker = 0; speaker < SPEAKER_COUNT; speaker++) {
		planes[speaker] = block->master_input.dry[speaker];
	}
	planes[PLANE_HRTF] = block->hrtf_input;
	for (unsigned unit = 0; unit < MIX_REVERB_UNITS; unit++) {
		planes[SEND_PLANE(unit)] = reverbs->sends[unit][0];
		planes[SEND_PLANE(unit) + 1] = reverbs->sends[unit][1];
	}
	list_append(&block->targets, &target->link);
}

static void open_target(struct mix_block *block, struct submix *target) {
	if (target->hrtf_tail_blocks) {
		submix_play_hrtf_tails(target);
		block->used |= FRONT_PLANES;
	}
}

void mix_block_open(struct mix_block *block) {
	list_for_each(link, &block->targets) {
		open_target(block, target_of(link));
	}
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
	for_each_bit(speaker, block->master_input.dry_used) {
		plane_clear(block->master_input.dry[speaker]);
	}
	if (block->used & PLANE_BIT(PLANE_HRTF)) {
		plane_clear(block->hrtf_input);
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

bool mix_block_is_idle(const struct mix_block *block) {
	list_for_each(link, &block->targets) {
		if (target_of(link)->hrtf_tail_blocks) {
			return false;
		}
	}
	return !block->used && mix_block_inserts_are_idle(block);
}
