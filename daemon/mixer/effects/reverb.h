// The settings of the reverb effect, for whoever has to report them.
#ifndef FFSND_REVERB_H
#define FFSND_REVERB_H

#include "mixer/effects/effect.h"

// `effect` is an EFFECT_REVERB. `named` has what was set since the preset was, and what outlasts
// one.
struct reverb_params reverb_settings(const struct effect *effect);

#endif
