// The PlayStation's reverb: comb and all-pass filters in one ring buffer. It runs at half the
// sample rate, and a tick is one of its samples.
//
// At 48 kHz this is the PS2's network in floating point, ticking on even frames. At other rates
// its delays and damping are rescaled to keep the PS2's times.
#ifndef FFSND_SPU_H
#define FFSND_SPU_H

#include "dsp/plane.h"
#include "dsp/spu_presets.h"

#define SPU_TICKS (PLANE_FRAMES / 2)
#define SPU_HISTORY 19 // ticks that the resampling filter looks back

// Addresses count ticks from the ring's position.
struct spu_side {
	unsigned same, same_source, cross, cross_source;
	unsigned combs[SPU_COMBS];
	unsigned allpasses[SPU_ALLPASSES], allpass_sources[SPU_ALLPASSES];
	float even_in[SPU_HISTORY + SPU_TICKS], odd_in[SPU_HISTORY + SPU_TICKS];
	float out[SPU_HISTORY + SPU_TICKS];
};

struct spu_gains {
	float damping, wall, combs[SPU_COMBS], allpasses[SPU_ALLPASSES];
};

struct spu {
	float *ring;
	unsigned mask, position;
	unsigned longest_gap; // frames of silent output after which it must be empty
	struct spu_gains gains;
	struct spu_side sides[2];
};

size_t spu_memory_floats(unsigned rate);
// Makes an empty reverb in `memory`. Only echo and delay use `delay` and `feedback`.
void spu_start(struct spu *spu, float *memory, unsigned rate, enum spu_preset preset,
	       unsigned delay, unsigned feedback);
void spu_run(struct spu *spu, plane in[2], plane out[2]);

#endif
