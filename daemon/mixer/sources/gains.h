// Control-rate processing: computes a source's gains from its parameters, buses and listener.
#ifndef FFSND_GAINS_H
#define FFSND_GAINS_H

#include "mixer/state/state.h"

// Sets the goals of a gain ramp that starts on `block_start`, and the frame of the next update.
void gains_update(struct mixer *mixer, struct source *source, uint64_t block_start);
// For a new source, which has its initial gains on `frame` without a ramp.
void gains_start(struct mixer *mixer, struct source *source, uint64_t frame);
// The product of all the source's gains, distance included.
float gains_loudness(struct mixer *mixer, struct source *source);

#endif
