// Seeded random numbers, the same on every machine.
#ifndef FFSND_TESTS_RANDOM_H
#define FFSND_TESTS_RANDOM_H

#include <stdint.h>

// Below `bound`.
static inline unsigned random_below(uint64_t *state, unsigned bound) {
	*state = *state * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
	return (unsigned)((*state >> 32) * bound >> 32);
}

#endif
