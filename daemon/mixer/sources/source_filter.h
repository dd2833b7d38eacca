// A sound's own `lowpass_hz` and `highpass_hz`, which filter its channels before they are panned.
#ifndef FFSND_SOURCE_FILTER_H
#define FFSND_SOURCE_FILTER_H

#include "mixer/state/state.h"

// Sets `is_filtered` for the next block.
void source_filter_review(struct source *source);
// Filters the block of an input that is in the scratch planes.
void source_filter_run(struct mixer *mixer, const struct source *source,
		       struct source_input *input);
// True while a filter that can be heard has a tail, which would click if it were cut off.
bool source_filter_rings(const struct source *source);

#endif
