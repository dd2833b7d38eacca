// The ADPCM encodings of WAV, AIFF and VOC files, but for G.722 and G.726.
#ifndef FFSND_ADPCM_H
#define FFSND_ADPCM_H

#include "formats/audio/wave.h"

#define MS_ADPCM_PAIRS 7        // that every file has, whether its header lists them or not
#define APPLE_IMA_BLOCK_SIZE 34 // for each channel
#define APPLE_IMA_BLOCK_FRAMES 64

// One channel's. Starts zeroed.
struct adpcm_state {
	int32_t sample, step; // the step is an index in some encodings
};

// Encodings in blocks: how many frames a block of `size` bytes holds, and one channel of it decoded
// into interleaved `samples`. False if the block's header is damaged.
size_t ms_adpcm_frames(const struct wave_format *format, size_t size);
bool ms_adpcm_decode(const struct wave_format *format, const uint8_t *block, size_t frames,
		     size_t channel, float *samples);
size_t ima_adpcm_frames(const struct wave_format *format, size_t size);
bool ima_adpcm_decode(const struct wave_format *format, const uint8_t *block, size_t frames,
		      size_t channel, float *samples);
size_t dk4_adpcm_frames(const struct wave_format *format, size_t size);
bool dk4_adpcm_decode(const struct wave_format *format, const uint8_t *block, size_t frames,
		      size_t channel, float *samples);
size_t dk3_adpcm_frames(const struct wave_format *format, size_t size);
bool dk3_adpcm_decode(const struct wave_format *format, const uint8_t *block, size_t frames,
		      size_t channel, float *samples);
size_t swf_adpcm_frames(const struct wave_format *format, size_t size);
bool swf_adpcm_decode(const struct wave_format *format, const uint8_t *block, size_t frames,
		      size_t channel, float *samples);
// This one's `block` and `samples` are the channel's own.
bool apple_ima_decode(struct adpcm_state *state, const uint8_t *block, size_t stride,
		      float *samples);

// Encodings that are one run of codes: the 16-bit sample that the next code gives.
int oki_adpcm_expand(struct adpcm_state *state, unsigned code);
int yamaha_adpcm_expand(struct adpcm_state *state, unsigned code);
int creative_adpcm_expand(struct adpcm_state *state, unsigned code);
// The code has `bits` bits, and the encoding nominally `format_bits`.
int sound_blaster_adpcm_expand(struct adpcm_state *state, unsigned code, unsigned bits,
			       unsigned format_bits);

#endif
