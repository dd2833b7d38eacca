// Audio-rate processing: resamples a block of each source and adds it to the mix.
#ifndef FFSND_RENDER_H
#define FFSND_RENDER_H

#include "mixer/state/state.h"

// Mixes what has not been mixed from the clock's frame to the end of its block. With `partial`
// the clock may stop inside that block.
void render_sources(struct mixer *mixer, bool partial);

#endif
