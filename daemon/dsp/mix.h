// Adds a block of one channel to several planes, each at a gain that ramps linearly.
#ifndef FFSND_MIX_H
#define FFSND_MIX_H

#include "dsp/kernels.h"

// No target may overlap `source`.
void mix_add(const float source[DSP_BLOCK], const struct mix_gain *targets, unsigned target_count);

#endif
