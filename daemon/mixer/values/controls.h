// The parameters of a sound or a listener, each on a ramp of its own.
#ifndef FFSND_CONTROLS_H
#define FFSND_CONTROLS_H

#include <string.h>

#include "mixer/values/cutoff.h"

// There is a ramp for each float of `now`. It holds a value only while its field is `moving`.
struct controls {
	struct motion levels, space; // space: position, velocity and direction
	uint64_t moving;             // bits as in `named`
	struct voice_params now;     // `named` has every field that was ever set
	struct ramp ramps[sizeof(struct voice_params) / sizeof(float)];
};

struct listener_controls {
	struct motion motion;
	uint64_t moving;
	struct listener_params now;
	struct ramp ramps[sizeof(struct listener_params) / sizeof(float)];
};

void controls_init(struct controls *controls, const struct voice_params *initial);
void controls_set(struct controls *controls, const struct voice_params *changes,
		  const struct change *change);

// A short cut for a point that is given a new position and nothing else. False if it is not that.
static inline bool controls_jump_to(struct controls *controls, const struct voice_params *changes,
				    const struct change *change) {
	if (changes->named != (VOICE_POSITION | VOICE_PLACEMENT) || change->frames ||
	    changes->placement != controls->now.placement) {
		return false;
	}
	memcpy(controls->now.position, changes->position, sizeof(changes->position));
	controls->now.named |= changes->named;
	controls->moving &= ~VOICE_POSITION;
	motion_note(&controls->space, change);
	return true;
}

// Brings `now` to a frame. No later call may ask about a frame before `clock`.
void controls_evaluate(struct controls *controls, uint64_t frame, uint64_t clock);
// The cutoffs on a frame, which may be ahead of `now`.
struct cutoffs controls_cutoffs(const struct controls *controls, uint64_t frame);
// The highest pitch from here to the end of its ramp.
float controls_top_pitch(const struct controls *controls);

void listener_controls_init(struct listener_controls *controls);
void listener_controls_set(struct listener_controls *controls,
			   const struct listener_params *changes, const struct change *change);
void listener_controls_evaluate(struct listener_controls *controls, uint64_t frame, uint64_t clock);

#endif
