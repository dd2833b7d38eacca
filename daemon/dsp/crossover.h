// A fourth-order Linkwitz-Riley crossover: each half is 6 dB down at the crossing, and the two add
// up to a flat response.
#ifndef FFSND_CROSSOVER_H
#define FFSND_CROSSOVER_H

#include "dsp/lanes.h"
#include "dsp/plane.h"

#define CROSSOVER_CHANNELS 8

struct crossover_section {
	lanes band, low;
};

// All zeros is at rest.
struct crossover {
	struct crossover_section sections[CROSSOVER_CHANNELS / LANES][2];
};

// `frequency` is a fraction of the sample rate, and may change between blocks without a click.
void crossover_split(struct crossover *crossover, float frequency, plane in[CROSSOVER_CHANNELS],
		     plane low[CROSSOVER_CHANNELS], plane high[CROSSOVER_CHANNELS]);

#endif
