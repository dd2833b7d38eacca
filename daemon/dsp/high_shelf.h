// Four second-order high-shelf filters, one in each lane of a vector.
#ifndef FFSND_HIGH_SHELF_H
#define FFSND_HIGH_SHELF_H

#include "dsp/vec4.h"

struct high_shelf4 {
	vec4 b0, b1, b2, a1, a2;
	vec4 state[2];
};

// Frequencies are fractions of the sample rate.
struct high_shelf_shape {
	float gain;      // at low frequencies
	float high_gain; // at `reference`, relative to that
	float reference, corner;
};

// Leaves the state as it is.
void high_shelf4_tune(struct high_shelf4 *filters, unsigned lane, struct high_shelf_shape shape);

// Filters four frames of each channel.
static inline struct vec4x4 high_shelf4_run(struct high_shelf4 *filters, struct vec4x4 frames) {
	vec4 first = filters->state[0], second = filters->state[1];
#pragma GCC unroll 4
	for (int i = 0; i < VEC4_LANES; i++) {
		vec4 x = frames.rows[i], y = filters->b0 * x + first;
		first = filters->b1 * x + second - filters->a1 * y;
		second = filters->b2 * x - filters->a2 * y;
		frames.rows[i] = y;
	}
	filters->state[0] = first;
	filters->state[1] = second;
	return frames;
}

#endif
