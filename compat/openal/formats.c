#include "compat/openal/formats.h"

#include <stdlib.h>
#include <string.h>

#define U8_SILENCE 128

static const struct {
	unsigned size;
	enum ffsnd_format format;
	unsigned converted_size;
} encodings[] = {
	[ENCODING_U8] = {1, FFSND_FORMAT_U8, 1},     [ENCODING_S16] = {2, FFSND_FORMAT_S16, 2},
	[ENCODING_FLOAT] = {4, FFSND_FORMAT_F32, 4}, [ENCODING_DOUBLE] = {8, FFSND_FORMAT_F32, 4},
	[ENCODING_MULAW] = {1, FFSND_FORMAT_S16, 2}, [ENCODING_ALAW] = {1, FFSND_FORMAT_S16, 2},
};

// OpenAL's channel orders are the daemon's.
static const struct format formats[] = {
	{AL_FORMAT_MONO8, ENCODING_U8, 1},
	{AL_FORMAT_MONO16, ENCODING_S16, 1},
	{AL_FORMAT_MONO_FLOAT32, ENCODING_FLOAT, 1},
	{AL_FORMAT_MONO_DOUBLE_EXT, ENCODING_DOUBLE, 1},
	{AL_FORMAT_MONO_MULAW_EXT, ENCODING_MULAW, 1},
	{AL_FORMAT_MONO_ALAW_EXT, ENCODING_ALAW, 1},
	{AL_FORMAT_STEREO8, ENCODING_U8, 2},
	{AL_FORMAT_STEREO16, ENCODING_S16, 2},
	{AL_FORMAT_STEREO_FLOAT32, ENCODING_FLOAT, 2},
	{AL_FORMAT_STEREO_DOUBLE_EXT, ENCODING_DOUBLE, 2},
	{AL_FORMAT_STEREO_MULAW_EXT, ENCODING_MULAW, 2},
	{AL_FORMAT_STEREO_ALAW_EXT, ENCODING_ALAW, 2},
	{AL_FORMAT_REAR8, ENCODING_U8, 2, true},
	{AL_FORMAT_REAR16, ENCODING_S16, 2, true},
	{AL_FORMAT_REAR32, ENCODING_FLOAT, 2, true},
	{AL_FORMAT_REAR_MULAW, ENCODING_MULAW, 2, true},
	{AL_FORMAT_QUAD8_LOKI, ENCODING_U8, 4},
	{AL_FORMAT_QUAD16_LOKI, ENCODING_S16, 4},
	{AL_FORMAT_QUAD8, ENCODING_U8, 4},
	{AL_FORMAT_QUAD16, ENCODING_S16, 4},
	{AL_FORMAT_QUAD32, ENCODING_FLOAT, 4},
	{AL_FORMAT_QUAD_MULAW, ENCODING_MULAW, 4},
	{AL_FORMAT_51CHN8, ENCODING_U8, 6},
	{AL_FORMAT_51CHN16, ENCODING_S16, 6},
	{AL_FORMAT_51CHN32, ENCODING_FLOAT, 6},
	{AL_FORMAT_51CHN_MULAW, ENCODING_MULAW, 6},
	{AL_FORMAT_61CHN8, ENCODING_U8, 7},
	{AL_FORMAT_61CHN16, ENCODING_S16, 7},
	{AL_FORMAT_61CHN32, ENCODING_FLOAT, 7},
	{AL_FORMAT_61CHN_MULAW, ENCODING_MULAW, 7},
	{AL_FORMAT_71CHN8, ENCODING_U8, 8},
	{AL_FORMAT_71CHN16, ENCODING_S16, 8},
	{AL_FORMAT_71CHN32, ENCODING_FLOAT, 8},
	{AL_FORMAT_71CHN_MULAW, ENCODING_MULAW, 8},
};

const struct format *format_find(ALenum name) {
	for (size_t i = 0; i < COUNT_OF(formats); i++) {
		if (formats[i].name == name) {
			return &formats[i];
		}
	}
	return NULL;
}

unsigned format_frame_size(const struct format *format) {
	return format->channels * encodings[format->encoding].size;
}

// G.711: a sign, three bits of exponent and four of mantissa.
static int16_t expand_mulaw(uint8_t code) {
	code = ~code;
	int size = ((((code & 0x0f) << 3) + 0x84) << (code >> 4 & 7)) - 0x84;
	return (int16_t)(code & 0x80 ? -size : size);
}

static int16_t expand_alaw(uint8_t code) {
	code ^= 0x55;
	int exponent = code >> 4 & 7, size = ((code & 0x0f) << 4) + 8;
	size = exponent ? (size + 0x100) << (exponent - 1) : size;
	return (int16_t)(code & 0x80 ? size : -size);
}

static void convert(enum encoding encoding, const uint8_t *from, size_t samples, void *to) {
	if (encodings[encoding].size == encodings[encoding].converted_size) {
		memcpy(to, from, samples * encodings[encoding].size);
		return;
	}
	for (size_t i = 0; i < samples; i++) {
		if (encoding == ENCODING_DOUBLE) {
			double sample;
			memcpy(&sample, from + i * sizeof(sample), sizeof(sample));
			((float *)to)[i] = (float)sample;
		} else {
			((int16_t *)to)[i] =
				(encoding == ENCODING_MULAW ? expand_mulaw : expand_alaw)(from[i]);
		}
	}
}

bool format_convert(const struct format *format, const void *data, size_t frames, struct pcm *pcm) {
	// The daemon has no rear pair, so that becomes quad with a silent front.
	unsigned channels = format->is_rear ? 4 : format->channels;
	*pcm = (struct pcm){encodings[format->encoding].format, channels,
			    channels * encodings[format->encoding].converted_size, frames};
	if (!frames || !(pcm->samples = reallocarray(NULL, frames, pcm->frame_size))) {
		return !frames;
	}
	if (!data || format->is_rear) {
		memset(pcm->samples, format->encoding == ENCODING_U8 ? U8_SILENCE : 0,
		       frames * pcm->frame_size);
	}
	if (data && !format->is_rear) {
		convert(format->encoding, data, frames * channels, pcm->samples);
	}
	for (size_t i = 0; data && format->is_rear && i < frames; i++) {
		convert(format->encoding, (const uint8_t *)data + i * format_frame_size(format), 2,
			(uint8_t *)pcm->samples + i * pcm->frame_size + pcm->frame_size / 2);
	}
	return true;
}
