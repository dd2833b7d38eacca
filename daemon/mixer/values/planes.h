// A block of audio for each plane, of which only those in use hold anything.
#ifndef FFSND_PLANES_H
#define FFSND_PLANES_H

#include <assert.h>
#include <stdalign.h>

#include "dsp/plane.h"
#include "mixer/values/channel_gains.h"

static_assert(PLANE_FRAMES == MIX_BLOCK, "the effects work on the mixer's blocks");

struct planes {
	alignas(64) plane of[PLANE_COUNT];
	plane_set used;
};

// A plane to add to, which is silent if it was not in use.
static inline float *planes_use(struct planes *planes, unsigned index) {
	if (!(planes->used & PLANE_BIT(index))) {
		planes->used |= PLANE_BIT(index);
		plane_clear(planes->of[index]);
	}
	return planes->of[index];
}

// Adds `in` at a gain that moves in a straight line.
static inline void planes_add(struct planes *planes, unsigned index, const float *in, float from,
			      float to) {
	if (from == 0 && to == 0) {
		return;
	}
	if (from != to || planes->used & PLANE_BIT(index)) {
		plane_add_ramped(planes_use(planes, index), in, from, to);
	} else if (to == 1) {
		plane_copy(planes->of[index], in);
	} else {
		plane_copy_scaled(planes->of[index], in, to);
	}
	planes->used |= PLANE_BIT(index);
}

static inline bool planes_exceed(const plane *planes, plane_set among, float limit) {
	for_each_bit(index, among) {
		// In a plane that sounds, the first sample nearly always tells.
		if (fabsf(planes[index][0]) > limit || plane_exceeds(planes[index], limit)) {
			return true;
		}
	}
	return false;
}

#endif
