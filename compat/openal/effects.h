// EFX's objects: filters, effects, and the slots that play effects.
#ifndef FFSND_OPENAL_EFFECTS_H
#define FFSND_OPENAL_EFFECTS_H

#include "compat/openal/state.h"

extern const struct kind filter_kind, effect_kind, slot_kind;
extern const struct filter no_filter;

#endif
