// A look-ahead peak limiter. It keeps the mix within full scale, with one gain for all speakers,
// and delays it by a block.
#ifndef FFSND_LIMITER_H
#define FFSND_LIMITER_H

#include "mixer/values/planes.h"

struct limiter {
	struct planes blocks[2]; // the one held back and the one to come, in turns
	speaker_set dirty[2];    // the planes of each that are not all zeros
	unsigned held;
	float held_gain_max; // the highest gain for the block held back
	float gain, release;
	unsigned hold_blocks, hold_left;
};

void limiter_init(struct limiter *limiter, unsigned rate);
// Where to put the next block. It starts with no plane in use.
struct planes *limiter_input(struct limiter *limiter);
// Takes that block and gives the one before it, with zeros in the planes that are not in use.
const struct planes *limiter_run(struct limiter *limiter);
bool limiter_is_quiet(const struct limiter *limiter);

#endif
