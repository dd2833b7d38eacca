// Speaker calibration: downmixes onto the device's speakers, then applies the crossover, delays and
// trims that the operator has set.
#ifndef FFSND_CALIBRATION_H
#define FFSND_CALIBRATION_H

#include "dsp/crossover.h"
#include "dsp/delay_line.h"
#include "mixer/values/planes.h"

struct calibration_tuning {
	speaker_set enabled, trimmed, delayed;
	float crossover;                   // a fraction of the rate; 0 is off
	speaker_set routes[SPEAKER_COUNT]; // where each speaker of the mix goes
	float fold[SPEAKER_COUNT][SPEAKER_COUNT];
	float trims[SPEAKER_COUNT];
	unsigned delays[SPEAKER_COUNT]; // frames
};

// Private to calibration.c.
struct calibration {
	unsigned rate;
	bool changed;
	unsigned ramp_blocks, blocks_done;
	unsigned tail_blocks; // blocks until the filters and delays have emptied
	// A change crossfades from `old` to `tuning`. One that comes meanwhile waits in `next`.
	struct calibration_tuning old, tuning, next;
	struct crossover crossover;
	float *memory;
	struct delay_line lines[SPEAKER_COUNT];
	speaker_set lines_in_use;
};

bool calibration_init(struct calibration *calibration, unsigned rate);
void calibration_release(struct calibration *calibration);
// Makes the delay lines resident. Any thread.
void calibration_prefault(struct calibration *calibration);
void calibration_set(struct calibration *calibration, const struct speaker_setup *setup);
// Applies changes at once, without a crossfade. Call it only in silence.
void calibration_settle(struct calibration *calibration);

// Takes a block from the mix's speakers to the device's. `out` starts with no plane in use.
void calibration_run(struct calibration *calibration, const struct planes *in, struct planes *out);

static inline bool calibration_is_quiet(const struct calibration *calibration) {
	return !calibration->tail_blocks;
}

#endif
