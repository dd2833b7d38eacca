// What decoder.c and the file of each format share.
#ifndef FFSND_CODEC_H
#define FFSND_CODEC_H

#include "formats/audio/decoder.h"
#include "formats/cursor.h"

struct codec {
	// At least one frame and at most `frames`; 0 at the end or on damage, which it may explain.
	size_t (*read)(struct decoder *decoder, float *samples, size_t frames, struct fault *fault);
	// May be NULL, if `read` goes by the position alone.
	bool (*seek)(struct decoder *decoder, uint64_t frame);
	// Lets go of what `state` holds, however far opening got. May be NULL.
	void (*close)(struct decoder *decoder);
	unsigned preroll; // frames to decode and drop after a seek, until the codec has settled
};

struct decoder {
	const struct codec *codec;
	void *state;
	const char *format;
	struct audio_shape shape;
	struct warning warning;
	uint64_t position; // frames
	struct cursor cursor;
};

// The steps of opening. `state` becomes zeroed memory, which the decoder frees.
bool decoder_set_codec(struct decoder *decoder, const struct codec *codec, size_t state_size,
		       struct fault *fault);
// Checks both against the limits, and assumes the default channel order.
bool decoder_set_shape(struct decoder *decoder, int64_t rate, int64_t channels,
		       struct fault *fault);

bool aiff_open(struct decoder *decoder, struct fault *fault);
bool flac_open(struct decoder *decoder, struct fault *fault);
bool mp3_open(struct decoder *decoder, struct fault *fault);
bool opus_open(struct decoder *decoder, struct fault *fault);
bool voc_open(struct decoder *decoder, struct fault *fault);
bool vorbis_open(struct decoder *decoder, struct fault *fault);
bool wav_open(struct decoder *decoder, struct fault *fault);

// These take a cursor that holds samples and nothing else. `wave_open` picks one of the others.
bool wave_open(struct decoder *decoder, const struct wave_format *format, struct fault *fault);
bool adpcm_open(struct decoder *decoder, const struct wave_format *format, struct fault *fault);
bool sndfile_open_samples(struct decoder *decoder, const struct wave_format *format,
			  struct fault *fault);
bool sndfile_open_blocks(struct decoder *decoder, const struct wave_format *format,
			 struct fault *fault);

#endif
