// A fixed-point playback position in a sound, with its count of loops.
#ifndef FFSND_PLAY_PLAY_POSITION_H
#define FFSND_PLAY_PLAY_POSITION_H

#include "base/audio.h"
#include "dsp/kernels.h"

// Stands for a count of loops or frames that no block can exhaust.
#define PLAY_POSITION_FAR (UINT64_C(1) << 30)

struct play_position {
	uint64_t frame;
	uint32_t fraction;   // of a frame, in units of 2^-32
	uint64_t loops_done; // jumps back to the loop's start so far
	uint64_t loops_left; // PLAY_POSITION_FAR for ever; 0 once the loop's end is behind
};

static inline uint64_t play_position_fixed(const struct play_position *position) {
	return position->frame << FRACTION_BITS | position->fraction;
}

// `distance` is in units of 2^-32.
static inline void play_position_advance(struct play_position *position, const struct loop *loop,
					 uint64_t distance) {
	distance += position->fraction;
	position->frame += distance >> FRACTION_BITS;
	position->fraction = (uint32_t)distance;
	if (position->loops_left == 0 || position->frame < loop->end) {
		return;
	}
	uint64_t length = loop->end - loop->start,
		 loops_done = (position->frame - loop->start) / length;
	if (position->loops_left != PLAY_POSITION_FAR) {
		loops_done = loops_done < position->loops_left ? loops_done : position->loops_left;
		position->loops_left -= loops_done;
	}
	position->frame -= loops_done * length;
	position->loops_done += loops_done;
}

// How many of the next `count` outputs fall before the frame that is `frames` ahead.
static inline unsigned play_position_outputs_within(const struct play_position *position,
						    uint64_t step, int64_t frames, unsigned count) {
	if (frames <= 0) {
		return 0;
	}
	if (frames >= (int64_t)PLAY_POSITION_FAR) {
		return count;
	}
	uint64_t distance = ((uint64_t)frames << FRACTION_BITS) - position->fraction;
	return distance >= count * step ? count : (unsigned)((distance + step - 1) / step);
}

#endif
