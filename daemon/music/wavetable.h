// Plays a sequence on FluidSynth, with SF2, SF3 or DLS instruments.
#ifndef FFSND_WAVETABLE_H
#define FFSND_WAVETABLE_H

#include "music/synthesiser.h"

extern const struct synthesiser_class wavetable_class;

#endif
