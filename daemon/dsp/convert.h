// Conversions between floats and little-endian PCM.
#ifndef FFSND_CONVERT_H
#define FFSND_CONVERT_H

#include <stddef.h>

#include "base/audio.h"

// Takes a sample from every `stride` bytes. What comes out is finite, and as kernel_input() gives.
void convert_to_floats(enum pcm_format format, const uint8_t *bytes, size_t stride, float *out,
		       size_t count);
// Whether PCM_S16 holds these finite samples exactly.
bool convert_fits_16_bits(const float *samples, size_t count);
// To PCM_F32, or to PCM_S16 if they fit.
void convert_from_floats(enum pcm_format format, const float *samples, uint8_t *bytes,
			 size_t count);

#endif
