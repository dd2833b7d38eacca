// The synthesiser `spu`: the PlayStation 2's sampler, on an .hd bank and the .bd beside it.
#ifndef FFSND_SAMPLER_H
#define FFSND_SAMPLER_H

#include "music/synthesiser.h"

extern const struct synthesiser_class sampler_class;

#endif
