#include "mixer/state/mix_block.h"

#define target_of(pointer) CONTAINER_OF(pointer, struct submix, link)

void mix_block_init(struct mix_block *block) {
	list_init(&block->inserts);
	list_init(&block->targets);
	block->output_count = 1;
}

void mix_block_add_target(struct mix_block *block, unsigned output, struct submix *target,
			  struct reverb_units *reverbs) {
	float **planes = target->planes;
	for (unsigned speaker = 0; speaker < SPEAKER_COUNT; speaker++) {
		planes[speaker] = block->outputs[output].master_input.mix.of[speaker];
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

static const struct master_output *close_output(struct mix_output *output, plane_set used) {
	struct master_input *input = &output->master_input;
	input->mix.used = used & (PLANE_BIT(SPEAKER_COUNT) - 1);
	for (unsigned unit = 0; unit < MIX_REVERB_UNITS; unit++) {
		input->send_used[unit] = used & SEND_PLANES(unit);
	}
	const struct master_output *result = master_block(output->master, input);
	for_each_bit(speaker, input->mix.used) {
		plane_clear(input->mix.of[speaker]);
	}
	return result;
}

static void close_target(struct submix *target) {
	if (target->hrtf.used) {
		binaural_drain(&target->hrtf, target->planes[SPEAKER_FL],
			       target->planes[SPEAKER_FR]);
	}
}

void mix_block_close(struct mix_block *block, uint64_t frame,
		     const struct master_output *results[MIX_OUTPUTS]) {
	list_for_each(link, &block->targets) {
		close_target(target_of(link));
	}
	list_for_each(link, &block->inserts) {
		close_target(&insert_of(link)->input);
		block->used |= insert_process(insert_of(link), frame);
	}
	for (unsigned output = 0; output < block->output_count; output++) {
		results[output] = close_output(&block->outputs[output], block->used);
	}
	if (block->used & PLANE_BIT(PLANE_HRTF)) {
		plane_clear(block->hrtf_input);
	}
	block->used = 0;
}

void mix_block_set_return_gain(struct mix_block *block, float gain) {
	for (unsigned output = 0; output < MIX_OUTPUTS; output++) {
		block->outputs[output].master_input.return_gain = gain;
	}
}

void mix_block_commit(struct mix_block *block) {
	for (unsigned output = 0; block->masters_changed && output < MIX_OUTPUTS; output++) {
		master_commit(block->outputs[output].master);
	}
	block->masters_changed = false;
}

bool mix_block_masters_are_quiet(const struct mix_block *block) {
	for (unsigned output = 0; output < block->output_count; output++) {
		if (!master_is_quiet(block->outputs[output].master)) {
			return false;
		}
	}
	return true;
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
