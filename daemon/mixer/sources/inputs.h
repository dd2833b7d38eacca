// The samples, streams or stems that a source reads.
#ifndef FFSND_SOURCES_INPUTS_H
#define FFSND_SOURCES_INPUTS_H

#include "mixer/state/state.h"

struct source_input *source_add_input(struct source *source, const struct channel_map *map);
// With `at_top` its first frames are not smoothed, however late they come.
void source_add_ring(const struct mixer *mixer, struct source *source, struct frame_ring *ring,
		     bool at_top);
// The frame of its first input that goes with the clock's.
double source_position(const struct mixer *mixer, const struct source *source);

#endif
