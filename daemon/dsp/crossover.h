// A fourth-order Linkwitz-Riley crossover: each band is 6 dB down at the crossover frequency, and
// the two add up to a flat response.
#ifndef FFSND_CROSSOVER_H
#define FFSND_CROSSOVER_H

#include "dsp/plane.h"
#include "dsp/vec4.h"

#define CROSSOVER_CHANNELS 8

struct crossover_section {
	vec4 band, low;
};

// All zeros is at rest.
struct crossover {
	struct crossover_section sections[CROSSOVER_CHANNELS / VEC4_LANES][2];
};

// `frequency` is a fraction of the sample rate, and may change between blocks without a click.
void crossover_split(struct crossover *crossover, float frequency, plane in[CROSSOVER_CHANNELS],
		     plane low[CROSSOVER_CHANNELS], plane high[CROSSOVER_CHANNELS]);

#endif
