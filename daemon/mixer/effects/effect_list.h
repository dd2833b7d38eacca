// The effects that exist, and the parameters of each.
#ifndef FFSND_EFFECT_LIST_H
#define FFSND_EFFECT_LIST_H

#include "mixer/values/params.h"

// A row for each effect. NAME.c defines NAME_effect, and takes a struct NAME_params.
#define EFFECTS(X) \
	X(EFFECT_REVERB, reverb) \
	X(EFFECT_FILTER, filter)

enum filter_field {
	FILTER_LOWPASS = 1 << 0,
	FILTER_HIGHPASS = 1 << 1,
};

struct filter_params {
	uint32_t named;                // enum filter_field
	float lowpass_hz, highpass_hz; // 0 is off
};

#define EFFECT_KIND(kind, name) kind,
enum effect_kind {
	EFFECTS(EFFECT_KIND) EFFECT_KIND_COUNT
};

#define EFFECT_PARAMS(kind, name) struct name##_params name;
union effect_params {
	EFFECTS(EFFECT_PARAMS)
};

#endif
