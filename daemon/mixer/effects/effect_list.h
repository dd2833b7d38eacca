// The effects that exist, and the parameters of each.
#ifndef FFSND_EFFECT_LIST_H
#define FFSND_EFFECT_LIST_H

#include "mixer/values/params.h"

// A row for each effect. NAME.c defines NAME_effect.
#define EFFECTS(X) \
	X(EFFECT_REVERB, reverb) \
	X(EFFECT_BUS_FILTER, bus_filter)

#define EFFECT_KIND(kind, name) kind,
enum effect_kind {
	EFFECTS(EFFECT_KIND) EFFECT_KIND_COUNT
};

// An effect takes the parameters of what it is part of.
union effect_params {
	struct reverb_params reverb;
	struct bus_params bus;
};

#endif
