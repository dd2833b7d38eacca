// Four second-order high shelves side by side.
#ifndef FFSND_SHELF_H
#define FFSND_SHELF_H

#include "dsp/lanes.h"

struct shelves {
	lanes b0, b1, b2, a1, a2;
	lanes state[2];
};

// Frequencies are fractions of the sample rate.
struct shelf_shape {
	float gain;      // at low frequencies
	float high_gain; // at `reference`, relative to that
	float reference, corner;
};

// Leaves the state as it is.
void shelves_tune(struct shelves *shelves, unsigned lane, struct shelf_shape shape);

// Filters four frames of each channel.
static inline struct lane_square shelves_run(struct shelves *shelves, struct lane_square frames) {
	lanes first = shelves->state[0], second = shelves->state[1];
#pragma GCC unroll 4
	for (int i = 0; i < LANES; i++) {
		lanes x = frames.rows[i], y = shelves->b0 * x + first;
		first = shelves->b1 * x + second - shelves->a1 * y;
		second = shelves->b2 * x - shelves->a2 * y;
		frames.rows[i] = y;
	}
	shelves->state[0] = first;
	shelves->state[1] = second;
	return frames;
}

#endif
