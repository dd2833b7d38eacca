// A block for each speaker, of which only those in use hold anything.
#ifndef FFSND_PLANES_H
#define FFSND_PLANES_H

#include <assert.h>
#include <stdalign.h>

#include "dsp/plane.h"
#include "mixer/values/params.h"

static_assert(PLANE_FRAMES == MIX_BLOCK, "the effects work on the mixer's blocks");

#define speakers_for_each(speaker, set) \
	for (unsigned rest_of_##speaker = (set), (speaker); \
	     rest_of_##speaker && ((speaker) = __builtin_ctz(rest_of_##speaker), true); \
	     rest_of_##speaker &= rest_of_##speaker - 1)

struct planes {
	alignas(64) plane of[SPEAKER_COUNT];
	speaker_set used;
};

// A plane to add to, which is silent if it was not in use.
static inline float *planes_use(struct planes *planes, unsigned speaker) {
	if (!(planes->used & SPEAKER_BIT(speaker))) {
		planes->used |= SPEAKER_BIT(speaker);
		plane_clear(planes->of[speaker]);
	}
	return planes->of[speaker];
}

// Adds `in` at a gain that moves in a straight line.
static inline void planes_add(struct planes *planes, unsigned speaker, const float *in, float from,
			      float to) {
	if (from == 1 && to == 1 && !(planes->used & SPEAKER_BIT(speaker))) {
		planes->used |= SPEAKER_BIT(speaker);
		plane_copy(planes->of[speaker], in);
	} else if (from != 0 || to != 0) {
		plane_add_ramped(planes_use(planes, speaker), in, from, to);
	}
}

static inline bool planes_exceed(const plane *planes, speaker_set among, float limit) {
	speakers_for_each(speaker, among) {
		if (plane_exceeds(planes[speaker], limit)) {
			return true;
		}
	}
	return false;
}

#endif
