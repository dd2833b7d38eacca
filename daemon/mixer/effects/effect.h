// The interface of every audio effect: create it, set its parameters, process a block, and ask
// whether it has a tail. The reverb units and the inserts on buses use nothing else.
#ifndef FFSND_EFFECT_H
#define FFSND_EFFECT_H

#include <stddef.h>

#include "mixer/effects/effect_list.h"
#include "mixer/values/planes.h"
#include "mixer/values/ramp.h"

// One block of input.
struct effect_input {
	const plane *planes;
	plane_set used;       // the others are silent, and must not be read
	uint64_t frame;       // of the clock, at the block's start
	speaker_set speakers; // for an effect that spreads its output; 0 is the front pair
	float return_gain;    // for a send effect, which scales its output by it
};

// What an effect implements. Its state starts as zeros and is aligned to 64 bytes. Only `size` and
// `init` run off the audio thread.
struct effect_type {
	// The bytes of its state, delay lines included.
	size_t (*size)(unsigned rate);
	void (*init)(void *state, unsigned rate);
	// Changes the parameters that are named, without a click. A change with no smoothing
	// meets silence, and so holds for the block that is being mixed too.
	void (*set)(void *state, const union effect_params *params, const struct change *change);
	// Adds a block to `out`.
	void (*process)(void *state, const struct effect_input *input, struct planes *out);
	// True while silent input can still give output above PLANE_SILENCE. While it is false,
	// silent blocks are not processed.
	bool (*has_tail)(const void *state);
};

#define EFFECT_TYPE(kind, name) extern const struct effect_type name##_effect;
EFFECTS(EFFECT_TYPE)

struct effect {
	const struct effect_type *type;
	size_t size;
	alignas(64) char state[];
};

// These three are for the control thread. An effect's memory is not resident until
// effect_prefault(), so one that is never used costs only address space.
struct effect *effect_create(enum effect_kind kind, unsigned rate);
void effect_prefault(struct effect *effect);
void effect_destroy(struct effect *effect);

static inline void effect_set(struct effect *effect, const union effect_params *params,
			      const struct change *change) {
	effect->type->set(effect->state, params, change);
}

static inline void effect_process(struct effect *effect, const struct effect_input *input,
				  struct planes *out) {
	effect->type->process(effect->state, input, out);
}

static inline bool effect_has_tail(const struct effect *effect) {
	return effect->type->has_tail(effect->state);
}

#endif
