#include "mixer/sources/inputs.h"

#include <math.h>

struct source_input *source_add_input(struct source *source, const struct channel_map *map) {
	struct source_input *input = &source->inputs[source->input_count++];
	input->map = *map;
	filter_reset(&input->filter);
	for (unsigned channel = 0; channel < map->count; channel++) {
		gain_ramp_clear(&input->gain_ramps[channel]);
	}
	return input;
}

void source_add_ring(const struct mixer *mixer, struct source *source, struct frame_ring *ring,
		     bool at_top) {
	struct source_input *input = source_add_input(source, frame_ring_channels(ring));
	playhead_start_ring(&input->head, ring, mixer->config.rate);
	splice_init(&input->splice, &input->head, mixer->smoothing, at_top);
}

double source_position(const struct mixer *mixer, const struct source *source) {
	const struct playhead *head = &source->inputs[0].head;
	double reached = playhead_position(head);
	if (grid_floor(source->marked_at) != grid_floor(mixer->clock)) {
		return reached;
	}
	const struct audio_shape *shape = head->sample ? sample_shape(head->sample) : NULL;
	unsigned rate = shape ? shape->rate : frame_ring_state(head->ring).rate;
	double step = (double)source->block_pitch * rate / mixer->config.rate;
	double position = source->mark + (double)(mixer->clock - source->marked_at) * step;
	if (reached >= source->mark || !shape) {
		return fmin(position, reached);
	}
	struct loop loop = head->loop;
	double start = (double)loop.start;
	return start + fmod(position - start, (double)(loop.end - loop.start));
}
