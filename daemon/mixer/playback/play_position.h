// A place in a sound, on a path that may go round a loop.
#ifndef FFSND_PLAY_PLAY_POSITION_H
#define FFSND_PLAY_PLAY_POSITION_H

#include "base/audio.h"
#include "dsp/kernels.h"

// Stands for a count of laps or frames that no block can exhaust.
#define CURSOR_FAR (UINT64_C(1) << 30)

struct cursor {
	uint64_t frame;
	uint32_t fraction;  // of a frame, in units of 2^-32
	uint64_t laps;      // jumps back to the loop's start so far
	uint64_t laps_left; // CURSOR_FAR for ever; 0 once the loop's end is behind
};

static inline uint64_t cursor_place(const struct cursor *cursor) {
	return cursor->frame << FRACTION_BITS | cursor->fraction;
}

// `distance` is in units of 2^-32.
static inline void cursor_advance(struct cursor *cursor, const struct loop *loop,
				  uint64_t distance) {
	distance += cursor->fraction;
	cursor->frame += distance >> FRACTION_BITS;
	cursor->fraction = (uint32_t)distance;
	if (cursor->laps_left == 0 || cursor->frame < loop->end) {
		return;
	}
	uint64_t length = loop->end - loop->start, laps = (cursor->frame - loop->start) / length;
	laps = laps < cursor->laps_left ? laps : cursor->laps_left;
	cursor->frame -= laps * length;
	cursor->laps += laps;
	if (cursor->laps_left != CURSOR_FAR) {
		cursor->laps_left -= laps;
	}
}

// How many of the next `count` outputs fall before the frame that is `frames` ahead.
static inline unsigned cursor_outputs_within(const struct cursor *cursor, uint64_t step,
					     int64_t frames, unsigned count) {
	if (frames <= 0) {
		return 0;
	}
	if (frames >= (int64_t)CURSOR_FAR) {
		return count;
	}
	uint64_t distance = ((uint64_t)frames << FRACTION_BITS) - cursor->fraction;
	return distance >= count * step ? count : (unsigned)((distance + step - 1) / step);
}

#endif
