// The planes that sources are mixed into (speakers, HRTF input and reverb sends), and one channel's
// gain into each.
#ifndef FFSND_CHANNEL_GAINS_H
#define FFSND_CHANNEL_GAINS_H

#include "mixer/values/params.h"

// The speakers come first.
enum {
	PLANE_HRTF = SPEAKER_COUNT, // one voice, on its way through the HRTF
	PLANE_SENDS,                // left and right for each reverb unit
	PLANE_COUNT = PLANE_SENDS + 2 * MIX_REVERB_UNITS,
};

typedef unsigned plane_set;
#define PLANE_BIT(plane) (1U << (plane))
#define FRONT_PLANES (PLANE_BIT(SPEAKER_FL) | PLANE_BIT(SPEAKER_FR))
#define SEND_PLANE(unit) (PLANE_SENDS + 2 * (unit))
#define SEND_PLANES(unit) (3U << SEND_PLANE(unit))

#define for_each_bit(index, set) \
	for (unsigned index##_left = (set), (index); \
	     index##_left && ((index) = __builtin_ctz(index##_left), true); \
	     index##_left &= index##_left - 1)

// Starts as all zeros.
struct channel_gains {
	plane_set used; // the gains that are not 0
	float gains[PLANE_COUNT];
};

static inline void channel_gains_add(struct channel_gains *gains, unsigned index, float gain) {
	gains->gains[index] += gain;
	gains->used |= gain != 0 ? PLANE_BIT(index) : 0;
}

static inline void channel_gains_add_scaled(struct channel_gains *gains,
					    const struct channel_gains *other, float gain) {
	for_each_bit(index, other->used) {
		channel_gains_add(gains, index, other->gains[index] * gain);
	}
}

#endif
