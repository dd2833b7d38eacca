// Decodes bytes of samples, a block at a time, in any encoding that needs no library: PCM, G.711
// and the kinds of ADPCM.
#ifndef FFSND_ENCODING_H
#define FFSND_ENCODING_H

#include "base/speakers.h"
#include "base/warning.h"
#include "formats/audio/adpcm.h"
#include "formats/audio/g722.h"
#include "formats/audio/g726.h"
#include "formats/audio/spu_adpcm.h"

// What an encoding carries from one block to the next. Zeroed at the start of a sound.
union encoding_state {
	struct g726_state g726[CHANNELS_MAX];
	struct adpcm_state adpcm[CHANNELS_MAX];
	struct g722_state g722;
	struct spu_adpcm_state spu;
};

struct encoding {
	struct wave_format format;
	size_t block_size, block_frames; // the most that is decoded at a time
	bool is_stateless;               // so decoding can start at any block
	const struct encoding_class *class;
	union encoding_state state;
};

// The format's channels are 1 to CHANNELS_MAX. `unsupported` if the encoding is unknown.
bool encoding_init(struct encoding *encoding, const struct wave_format *format,
		   struct warning *warning, struct fault *fault);
// How many frames `size` bytes hold, with a short last block.
uint64_t encoding_frames(const struct encoding *encoding, uint64_t size);
// Decodes the first `frames` that a block holds. False if it is damaged.
bool encoding_decode(struct encoding *encoding, const uint8_t *block, size_t frames,
		     float *samples);

#endif
