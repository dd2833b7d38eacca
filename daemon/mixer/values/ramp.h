// Linear ramps between two frames of the absolute clock, and the block grid that changes sit on.
#ifndef FFSND_RAMP_H
#define FFSND_RAMP_H

#include "mixer/values/params.h"

struct ramp {
	uint64_t start, end;
	float from, to;
};

// Until when a set of values is changing, and so for how long gains must be recomputed from them.
struct motion {
	uint64_t smooth_until; // a value jumped, and gains are smoothed to it until this frame
	uint64_t ramp_until;
};

// How a command moves the values that it names.
struct change {
	uint64_t start;     // on the grid
	uint64_t frames;    // 0: a jump
	unsigned smoothing; // frames
};

static inline uint64_t grid_floor(uint64_t frame) {
	return frame - frame % MIX_BLOCK;
}

static inline uint64_t grid_ceiling(uint64_t frame) {
	return grid_floor(frame + MIX_BLOCK - 1);
}

static inline uint64_t earlier(uint64_t a, uint64_t b) {
	return a < b ? a : b;
}

static inline uint64_t later(uint64_t a, uint64_t b) {
	return a > b ? a : b;
}

static inline struct ramp ramp_steady(float value) {
	return (struct ramp){.from = value, .to = value};
}

static inline float ramp_at(const struct ramp *ramp, uint64_t frame) {
	if (__builtin_expect(frame >= ramp->end, true)) {
		return ramp->to;
	}
	if (frame <= ramp->start) {
		return ramp->from;
	}
	double part = (double)(int64_t)(frame - ramp->start) / (int64_t)(ramp->end - ramp->start);
	return (float)(ramp->from + ((double)ramp->to - ramp->from) * part);
}

// Starts from the value that the ramp has at `start`. With `frames` 0, it jumps.
static inline void ramp_to(struct ramp *ramp, float to, uint64_t start, uint64_t frames) {
	*ramp = frames ? (struct ramp){start, start + frames, ramp_at(ramp, start), to}
		       : ramp_steady(to);
}

static inline void motion_note(struct motion *motion, const struct change *change) {
	if (change->frames) {
		motion->ramp_until = later(motion->ramp_until, change->start + change->frames);
	} else {
		motion->smooth_until = change->start + change->smoothing;
	}
}

#endif
