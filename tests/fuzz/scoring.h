#ifndef FFSND_TESTS_SCORING_H
#define FFSND_TESTS_SCORING_H

#include <stddef.h>
#include <stdint.h>

// Parses a score, checks what the players rely on, and follows its loops and branches.
void try_score(const uint8_t *data, size_t size);

#endif
