// A reverb for the EAX environments: early reflections, and a tail from a feedback delay network.
#ifndef FFSND_EAX_H
#define FFSND_EAX_H

#include "common/eax_environments.h"
#include "dsp/delay_line.h"
#include "dsp/high_shelf.h"

#define EAX_OUTPUTS 8
#define EAX_LINES HIGH_SHELVES
#define EAX_DIFFUSERS 4
#define EAX_REFLECTIONS 6 // for each output

struct eax_tap {
	unsigned delay; // frames
	float gain;
};

struct eax_side {
	struct delay_line direct, diffusers[EAX_DIFFUSERS], diffused;
	unsigned diffuser_delays[EAX_DIFFUSERS];
};

struct eax {
	struct eax_environment environment;
	float rate;
	unsigned longest_gap; // frames of silent output after which it must be empty
	uint32_t reflections_seed;
	unsigned tail_delay;
	struct high_shelves tone[2]; // in series, each with only a left and a right
	struct high_shelves damping;
	struct eax_side sides[2];
	// Even taps read the left side, and odd ones the right.
	struct eax_tap reflections[EAX_OUTPUTS][EAX_REFLECTIONS], injections[EAX_LINES];
	struct delay_line lines[EAX_LINES];
	unsigned line_delays[EAX_LINES];
};

size_t eax_memory_floats(unsigned rate);
// Makes an empty reverb in `memory`.
void eax_start(struct eax *eax, float *memory, unsigned rate,
	       const struct eax_environment *environment);
// Whether it has the environment's delays and size, which only eax_start() sets.
bool eax_same_shape(const struct eax *eax, const struct eax_environment *environment);
// Moves the other figures a step towards `goal`, small enough not to be heard in a ringing tail.
void eax_approach(struct eax *eax, const struct eax_environment *goal);
// Processes a block, and fills the outputs whose bits are set in `wanted`. They are uncorrelated,
// and each has the whole of the environment's level.
void eax_run(struct eax *eax, plane in[2], plane out[EAX_OUTPUTS], unsigned wanted);

void eax_run_avx2(struct eax *eax, plane in[2], plane out[EAX_OUTPUTS], unsigned wanted);
void eax_run_avx512(struct eax *eax, plane in[2], plane out[EAX_OUTPUTS], unsigned wanted);

#endif
