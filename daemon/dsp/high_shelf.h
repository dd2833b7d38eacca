// A bank of second-order high-shelf filters, which run with one in each lane of a vector.
#ifndef FFSND_HIGH_SHELF_H
#define FFSND_HIGH_SHELF_H

#include <stdalign.h>

#include "dsp/vec.h"

#define HIGH_SHELVES 16

// In direct form I, where an output waits for only one multiply-add on the output before it.
// a1 and a2 are negated.
struct high_shelves {
	alignas(32) float b0[HIGH_SHELVES], b1[HIGH_SHELVES], b2[HIGH_SHELVES];
	float a1[HIGH_SHELVES], a2[HIGH_SHELVES];
	float x1[HIGH_SHELVES], x2[HIGH_SHELVES], y1[HIGH_SHELVES], y2[HIGH_SHELVES];
};

// VEC_LANES of them, in registers for the length of a block.
struct high_shelf_lanes {
	vec b0, b1, b2, a1, a2;
	vec x1, x2, y1, y2;
};

// Frequencies are fractions of the sample rate.
struct high_shelf_shape {
	float gain;      // at low frequencies
	float high_gain; // at `reference`, relative to that
	float reference, corner;
};

// Leaves the state as it is.
void high_shelf_tune(struct high_shelves *bank, unsigned index, struct high_shelf_shape shape);

static inline struct high_shelf_lanes high_shelf_load(const struct high_shelves *bank,
						      unsigned first) {
	return (struct high_shelf_lanes){
		vec_load(bank->b0 + first), vec_load(bank->b1 + first), vec_load(bank->b2 + first),
		vec_load(bank->a1 + first), vec_load(bank->a2 + first), vec_load(bank->x1 + first),
		vec_load(bank->x2 + first), vec_load(bank->y1 + first), vec_load(bank->y2 + first),
	};
}

static inline void high_shelf_store(struct high_shelves *bank, unsigned first,
				    const struct high_shelf_lanes *lanes) {
	vec_store(bank->x1 + first, lanes->x1);
	vec_store(bank->x2 + first, lanes->x2);
	vec_store(bank->y1 + first, lanes->y1);
	vec_store(bank->y2 + first, lanes->y2);
}

// Filters one frame.
static inline vec high_shelf_run(struct high_shelf_lanes *lanes, vec x) {
	vec y = vec_mul_add(lanes->b1, lanes->x1, lanes->b2 * lanes->x2);
	y = vec_mul_add(lanes->b0, x, y);
	y = vec_mul_add(lanes->a2, lanes->y2, y);
	y = vec_mul_add(lanes->a1, lanes->y1, y);
	lanes->x2 = lanes->x1;
	lanes->x1 = x;
	lanes->y2 = lanes->y1;
	lanes->y1 = y;
	return y;
}

#endif
