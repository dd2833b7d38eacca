// Band-limited, oversampled copies of a sound, like the levels of a mipmap. The polynomial
// resampler reads them.
//
// Copy N holds nothing above 2^(-N/2) of the sound's Nyquist frequency, so it cannot alias at steps
// up to 2^(N/2). Each is oversampled at least 2x: their rates are 2, 3/2, 1, 3/4, 1/2 ... times the
// sound's. Any part of one can be made alone.
#ifndef FFSND_COPIES_H
#define FFSND_COPIES_H

#include "dsp/kernels.h"

#define COPIES_PER_OCTAVE 2
#define COPY_REACH 94      // samples of a copy, each way, that one frame of the sound affects
#define COPY_PERIOD 6      // in any copy, this many samples span a whole number of frames
#define COPY_PART_MAX 1912 // samples that are made at a time

// A distance or position in the sound, measured in samples of a copy.
static inline uint64_t copy_distance(unsigned number, uint64_t frames) {
	return frames * (4 - number % 2) >> (1 + number / 2);
}

// The frames that span this many samples of a copy, which is a multiple of COPY_PERIOD.
static inline uint64_t copy_frames(unsigned number, uint64_t samples) {
	return (number % 2 ? samples / 3 * 2 : samples / 2) << number / 2;
}

// Gives one channel of a sound, from any frame on, before its start and after its end too.
struct copy_input {
	void (*read)(const struct copy_input *input, int64_t first, float *out, size_t count);
};

// Makes `count` samples of a copy, of which out[COPY_PERIOD] falls on the input's frame 0. Gives
// their scale: the loudest is at full scale. Safe on the audio thread.
float copy_make(unsigned number, const struct copy_input *input, int16_t *out, size_t count);

#endif
