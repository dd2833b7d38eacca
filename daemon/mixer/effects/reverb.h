// The settings of the reverb effect, for whoever has to report them.
#ifndef FFSND_REVERB_H
#define FFSND_REVERB_H

#include "mixer/effects/effect.h"

// `effect` is an EFFECT_REVERB. Every field but `clear` holds its present value.
struct reverb_params reverb_settings(const struct effect *effect);

#endif
