// Turns uncompressed samples into floats.
#ifndef FFSND_PCM_H
#define FFSND_PCM_H

#include <stddef.h>

#include "base/audio.h"
#include "formats/audio/wave.h"

// `count` samples of `size` bytes each: integers, floats, A-law or mu-law, as `format` says.
void pcm_decode(const struct wave_format *format, size_t size, const uint8_t *bytes, size_t count,
		float *samples);

// The same for the headerless formats of the protocol. These floats are finite.
size_t pcm_sample_size(enum pcm_format format);
void pcm_to_float(enum pcm_format format, const uint8_t *bytes, size_t count, float *samples);

#endif
