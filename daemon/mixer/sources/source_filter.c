#include "mixer/sources/source_filter.h"

void source_filter_review(struct source *source) {
	const struct controls *controls = &source->controls;
	source->is_filtered = controls->moving & VOICE_CUTOFFS || controls->now.lowpass_hz > 0 ||
			      controls->now.highpass_hz > 0;
	for (unsigned i = 0; i < source->input_count; i++) {
		source->is_filtered |= filter_is_on(&source->inputs[i].filter);
	}
}

// False if the block begins in silence, before which the filter may not have been run.
static bool was_heard(const struct source_input *input) {
	for (unsigned channel = 0; channel < input->map.count; channel++) {
		const struct gain_ramp *gain_ramp = &input->gain_ramps[channel];
		for (unsigned i = 0; i < gain_ramp->count; i++) {
			if (gain_ramp->gains[i].from != 0) {
				return true;
			}
		}
	}
	return false;
}

void source_filter_run(struct mixer *mixer, const struct source *source,
		       struct source_input *input) {
	struct filter *filter = &input->filter;
	unsigned rate = mixer->config.rate;
	uint64_t block_start = mixer->horizon - MIX_BLOCK;
	if (source->is_new || !was_heard(input)) {
		filter_start(filter, controls_cutoffs(&source->controls, block_start), rate);
	}
	filter_glide(filter, controls_cutoffs(&source->controls, block_start + mixer->smoothing),
		     rate, mixer->smoothing / MIX_BLOCK);
	filter_run(filter, rate, mixer->mix.scratch, PLANE_BIT(input->map.count) - 1);
}

bool source_filter_rings(const struct source *source) {
	for (unsigned i = 0; i < source->input_count; i++) {
		if (filter_ringing(&source->inputs[i].filter) && was_heard(&source->inputs[i])) {
			return true;
		}
	}
	return false;
}
