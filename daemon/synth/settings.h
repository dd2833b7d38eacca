// Every setting of FluidSynth's that shapes the sound. Its defaults change between versions, so
// none is left to them.
#ifndef FFSND_SETTINGS_H
#define FFSND_SETTINGS_H

#include <fluidsynth.h>

#include "synth/synth.h"

// NULL on failure. `gain` multiplies the usual gain.
fluid_settings_t *settings_create(struct synth_config config, double gain);

#endif
