// The operator's speakers: the fold onto the device, then the crossover, trims and delays.
#ifndef FFSND_CALIBRATION_H
#define FFSND_CALIBRATION_H

#include "dsp/crossover.h"
#include "dsp/delay_line.h"
#include "mixer/values/planes.h"

struct calibration_tuning {
	speaker_set working, trimmed, delayed;
	speaker_set routes[SPEAKER_COUNT]; // where each speaker of the mix goes
	float fold[SPEAKER_COUNT][SPEAKER_COUNT];
	float crossover; // a fraction of the rate; 0 is off
	float trims[SPEAKER_COUNT];
	unsigned delays[SPEAKER_COUNT]; // frames
};

// Private to rig.c.
struct calibration {
	unsigned rate;
	// A change glides from `old` to `tuning`. One that comes meanwhile waits in `next`.
	struct calibration_tuning old, tuning, next;
	bool changed;
	unsigned ramp_blocks, glided;
	struct crossover crossover;
	float *memory;
	struct delay_line lines[SPEAKER_COUNT];
	speaker_set lines_in_use;
	unsigned ringing; // blocks until the filters and delays have emptied
};

bool calibration_init(struct calibration *calibration, unsigned rate);
void calibration_release(struct calibration *calibration);
// Makes the delay lines resident. Any thread.
void calibration_prefault(struct calibration *calibration);
void calibration_set(struct calibration *calibration, const struct speaker_setup *setup);
// Ends any glide. For when nothing sounds.
void calibration_settle(struct calibration *calibration);

// A block goes through in three steps: begin, fold each part of the mix, end.
void calibration_begin(struct calibration *calibration);
void calibration_fold(const struct calibration *calibration, const plane *in, speaker_set used,
		      struct planes *out);
void calibration_end(struct calibration *calibration, struct planes *out);

static inline bool calibration_is_quiet(const struct calibration *calibration) {
	return !calibration->ringing;
}

#endif
