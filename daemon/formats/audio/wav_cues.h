// The cue points of a WAV file, and their labels.
#ifndef FFSND_WAV_CUES_H
#define FFSND_WAV_CUES_H

#include "formats/audio/codec.h"

// Where the bodies of the `cue ` chunk and of the `adtl` list lie. A size is 0 without the chunk.
struct wav_cues {
	uint64_t points_offset, points_size;
	uint64_t labels_offset, labels_size;
	bool big_endian;
};

// Sets the decoder's markers, given its shape and a stream of the whole file. What is damaged is
// left out. False only when memory runs out.
bool wav_cues_read(const struct wav_cues *cues, struct decoder *decoder, struct input_stream *file);

#endif
