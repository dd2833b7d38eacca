// Compares the kernels of each available instruction set with those in plain C, on random input.
// It does without Check, so that it can be cross-compiled with only a C library.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "dsp/sinc.h"

#define TRIALS 1000
#define OUTPUTS (2 * FILTER_GROUP)
#define INPUTS (SINC_TAPS_MAX + 2048)
#define TARGETS 3
#define TOLERANCE 2e-6F // rounding only: below -110 dB

static float floats[INPUTS];
static int16_t shorts[INPUTS];

struct trial {
	unsigned count, band;
	uint64_t position, step;
};

static void run_polynomial(const struct kernels *kernels, const struct trial *trial, float *out) {
	kernels->polynomial(out, trial->count, shorts, trial->position, trial->step, 0x1p-15F);
}

static void run_sinc(const struct kernels *kernels, const struct trial *trial, float *out) {
	kernels->sinc(out, trial->count, floats, trial->position, trial->step,
		      sinc_band(trial->band));
}

static void run_filter(const struct kernels *kernels, const struct trial *trial, float *out) {
	kernels->filter(out, OUTPUTS, floats + trial->band, sinc_band(0)->rows, trial->count);
}

// Gives their count.
// NOLINTNEXTLINE(readability-non-const-parameter): the targets are written through
static unsigned aim(struct mix_gain targets[TARGETS], const struct trial *trial, float *out) {
	const float *gains = floats + trial->position % DSP_BLOCK;
	targets[0] = (struct mix_gain){out, gains[0], gains[1]};
	targets[1] = (struct mix_gain){out + DSP_BLOCK, gains[2], gains[2]};
	targets[2] = (struct mix_gain){out, 0, gains[3]};
	return trial->step % (TARGETS + 1);
}

static void run_mix(const struct kernels *kernels, const struct trial *trial, float *out) {
	struct mix_gain targets[TARGETS];
	kernels->mix(floats + trial->band, targets, aim(targets, trial, out));
}

static void run_polynomial_mix(const struct kernels *kernels, const struct trial *trial,
			       float *out) {
	struct mix_gain targets[TARGETS];
	kernels->polynomial_mix(shorts, trial->position, trial->step, 0x1p-15F, targets,
				aim(targets, trial, out));
}

static const struct {
	const char *name;
	void (*run)(const struct kernels *kernels, const struct trial *trial, float *out);
} runners[] = {
	{"polynomial", run_polynomial},
	{"sinc", run_sinc},
	{"filter", run_filter},
	{"mix", run_mix},
	{"polynomial_mix", run_polynomial_mix},
};

static uint64_t random_below(uint64_t limit) {
	return ((uint64_t)lrand48() << 31 | (uint64_t)lrand48()) % limit;
}

static bool agree(size_t runner, const struct trial *trial) {
	// What a kernel must leave alone, or add to, is compared as well.
	float expected[OUTPUTS], actual[OUTPUTS];
	memcpy(expected, floats, sizeof(expected));
	memcpy(actual, floats, sizeof(actual));
	runners[runner].run(&kernels_scalar, trial, expected);
	runners[runner].run(kernels_current(), trial, actual);
	for (size_t i = 0; i < COUNT_OF(actual); i++) {
		if (fabsf(actual[i] - expected[i]) <= TOLERANCE) {
			continue;
		}
		printf("%s %s: output %zu of %u is %.8f, not %.8f\n", isa_name(isa_current),
		       runners[runner].name, i, trial->count, actual[i], expected[i]);
		return false;
	}
	return true;
}

static bool agrees_with_plain_c(void) {
	for (unsigned i = 0; i < TRIALS; i++) {
		struct trial trial = {
			.count = i % 2 ? DSP_BLOCK : i % (DSP_BLOCK + 1),
			.band = i % SINC_BANDS,
			.position = random_below(100 * WHOLE_STEP),
			.step = random_below(WHOLE_STEP << i % 5),
		};
		for (size_t runner = 0; runner < COUNT_OF(runners); runner++) {
			if (!agree(runner, &trial)) {
				return false;
			}
		}
	}
	printf("%s agrees with plain C\n", isa_name(isa_current));
	return true;
}

int main(void) {
	sinc_prepare();
	for (size_t i = 0; i < INPUTS; i++) {
		shorts[i] = (int16_t)(mrand48() >> 16);
		floats[i] = (float)shorts[i] * 0x1p-15F;
	}
	for (isa_current = ISA_SCALAR + 1; isa_current < ISA_COUNT; isa_current++) {
		if (isa_available(isa_current) && !agrees_with_plain_c()) {
			return EXIT_FAILURE;
		}
	}
	return EXIT_SUCCESS;
}
