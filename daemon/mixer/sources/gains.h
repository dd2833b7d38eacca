// The control rate: from a sound's parameters, its buses and its listener to its gains.
#ifndef FFSND_GAINS_H
#define FFSND_GAINS_H

#include "mixer/state/state.h"

// Sets the goals for the end of a glide that starts on `block`, and when to look again.
void gains_update(struct mixer *mixer, struct source *source, uint64_t block);
// For a fresh source, which has its initial values on `frame` without a glide.
void gains_start(struct mixer *mixer, struct source *source, uint64_t frame);
// All its gains multiplied together, distance included.
float gains_loudness(struct mixer *mixer, struct source *source);

#endif
