// Adds a block of one channel to several planes, each at a gain that ramps linearly.
#ifndef FFSND_MIX_H
#define FFSND_MIX_H

#define DSP_BLOCK 64 // frames

// Frame i of the block gets from + (to - from) * i / DSP_BLOCK, so the next block starts at `to`.
struct mix_gain {
	float *plane; // DSP_BLOCK frames; fastest when aligned to 64 bytes
	float from, to;
};

// No target may overlap `source`.
void mix_add(const float source[DSP_BLOCK], const struct mix_gain *targets, unsigned target_count);

#endif
