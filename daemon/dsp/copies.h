// Band-limited, oversampled copies of a sound, like the levels of a mipmap. The polynomial
// resampler reads them.
//
// Copy N holds nothing above 2^(-N/2) of the sound's Nyquist frequency, so it cannot alias at steps
// up to 2^(N/2). Each is oversampled at least 2x: their rates are 2, 3/2, 1, 3/4, 1/2 ... times the
// sound's. Sample 0 of every copy falls on frame 0.
#ifndef FFSND_COPIES_H
#define FFSND_COPIES_H

#include "dsp/kernels.h"

#define COPIES_PER_OCTAVE 2
#define COPY_REACH 94  // samples of a copy, each way, that one frame of the sound affects
#define COPY_MARGIN 96 // samples made before the first frame and after the last

struct copy {
	int16_t *samples;
	int64_t first; // the number of samples[0]; from -COPY_MARGIN on
	size_t count;
	float scale; // the loudest sample is at full scale
};

// A distance or position in the sound, measured in samples of a copy.
static inline uint64_t copy_distance(unsigned number, uint64_t frames) {
	return frames * (4 - number % 2) >> (1 + number / 2);
}

// The frames that span at least this many samples of a copy.
static inline uint64_t copy_frames(unsigned number, uint64_t samples) {
	return (samples << (1 + number / 2)) / (4 - number % 2) + 1;
}

// The samples in the whole of a copy, with both margins.
static inline size_t copy_length(unsigned number, size_t frames) {
	return copy_distance(number, frames) + (size_t)2 * COPY_MARGIN;
}

// Fills in `samples` and `scale` for the part of each copy that `first` and `count` ask for.
// `scratch` holds copy_length(0, frames) floats.
void copies_make(struct copy *copies, unsigned copy_count, const float *sound, size_t frames,
		 float *scratch);

#endif
