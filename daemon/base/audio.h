// Descriptions of audio data that decoders and the mixer share: rate, channels, length and loop.
#ifndef FFSND_AUDIO_H
#define FFSND_AUDIO_H

#include <stdbool.h>

#include "base/speakers.h"

#define RATE_MIN 1000
#define RATE_MAX 384000

// Frames of the file; the end is exclusive. There is no loop when `end` is 0.
struct loop {
	uint64_t start, end;
};

struct audio_shape {
	unsigned rate;
	struct channel_map channels;
	uint64_t frames;
	struct loop loop;
};

// Loop points from a caller, which override the file's. LOOP_UNSET leaves the file's value.
#define LOOP_UNSET (-1)
struct loop_request {
	int64_t start, end;
};

enum pcm_format {
	PCM_U8,
	PCM_S16,
	PCM_F32,
};

// Headerless little-endian samples.
struct pcm_layout {
	enum pcm_format format;
	unsigned rate, channels;
};

#endif
