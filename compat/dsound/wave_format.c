#include "compat/dsound/wave_format.h"

#include <string.h>

#define EXTENSION_SIZE (sizeof(WAVEFORMATEXTENSIBLE) - sizeof(WAVEFORMATEX))
#define DAEMON_RATE_MIN 1000

// An extensible format's GUID is this one, with the plain format's tag as its first member.
static const GUID tag_guid = {0, 0, 0x10, {0x80, 0, 0, 0xaa, 0, 0x38, 0x9b, 0x71}};

// The speakers that the daemon assumes, by the number of channels.
static const DWORD usual_masks[FFSND_SPEAKERS + 1] = {
	[3] = 0x7, [4] = 0x33, [5] = 0x37, [6] = 0x3f, [7] = 0x70f, [8] = 0x63f};

// For each bit of a channel mask, the nearest speaker of 7.1.
static const int8_t speaker_of_bit[] = {
	FFSND_SPEAKER_FL, FFSND_SPEAKER_FR, FFSND_SPEAKER_FC, FFSND_SPEAKER_LFE,
	FFSND_SPEAKER_RL, FFSND_SPEAKER_RR, FFSND_SPEAKER_FL, FFSND_SPEAKER_FR,
	FFSND_SPEAKER_RL, FFSND_SPEAKER_SL, FFSND_SPEAKER_SR,
};

// Gives the tag that the extension stands for, or 0 if the extension makes no sense.
static DWORD read_extension(struct wave_format *format, const WAVEFORMATEX *given) {
	if (given->cbSize < EXTENSION_SIZE) {
		return 0;
	}
	memcpy(&format->given, given, sizeof(format->given));
	format->given.Format.cbSize = EXTENSION_SIZE;
	GUID guid = format->given.SubFormat;
	DWORD tag = guid.Data1;
	guid.Data1 = 0;
	bool fits = format->given.Samples.wValidBitsPerSample <= given->wBitsPerSample;
	return fits && IsEqualGUID(&guid, &tag_guid) ? tag : 0;
}

// Other speakers than the daemon assumes are spread out over the eight channels of 7.1.
static void route_channels(struct wave_format *format) {
	int count = format->given.Format.nChannels;
	DWORD mask = format->given.dwChannelMask;
	bool is_usual = count <= 2 || !mask || mask == usual_masks[count];
	format->channels = is_usual ? count : FFSND_SPEAKERS;
	format->is_converted |= !is_usual;
	for (int channel = 0; channel < count; channel++, mask &= mask - 1) {
		size_t bit = mask ? (size_t)__builtin_ctz(mask) : sizeof(speaker_of_bit);
		format->destinations[channel] = is_usual                       ? channel
						: bit < sizeof(speaker_of_bit) ? speaker_of_bit[bit]
									       : -1;
	}
}

HRESULT wave_format_read(struct wave_format *format, const WAVEFORMATEX *given) {
	*format = (struct wave_format){0};
	if (!given) {
		return DSERR_INVALIDPARAM;
	}
	// A plain format may be a PCMWAVEFORMAT, which ends before `cbSize`.
	memcpy(&format->given, given, sizeof(PCMWAVEFORMAT));
	DWORD tag = given->wFormatTag;
	tag = tag == WAVE_FORMAT_EXTENSIBLE ? read_extension(format, given) : tag;
	unsigned size = format->sample_size = given->wBitsPerSample / 8;
	format->frame_size = size * given->nChannels;
	format->is_float = tag == WAVE_FORMAT_IEEE_FLOAT;
	if (!tag || !format->frame_size || given->wBitsPerSample % 8 ||
	    given->nBlockAlign != format->frame_size || !given->nAvgBytesPerSec ||
	    given->nSamplesPerSec < DSBFREQUENCY_MIN || given->nSamplesPerSec > DSBFREQUENCY_MAX) {
		return DSERR_INVALIDPARAM;
	}
	bool is_known = format->is_float ? size == sizeof(float)
					 : tag == WAVE_FORMAT_PCM && size <= sizeof(int32_t);
	if (!is_known || given->nChannels > FFSND_SPEAKERS) {
		return DSERR_BADFORMAT;
	}
	format->is_converted = !format->is_float && size > sizeof(int16_t);
	route_channels(format);
	format->format = format->is_converted || format->is_float ? FFSND_FORMAT_F32
			 : size == 1                              ? FFSND_FORMAT_U8
								  : FFSND_FORMAT_S16;
	format->rate = max((int)given->nSamplesPerSec, DAEMON_RATE_MIN);
	return DS_OK;
}

DWORD wave_format_size(const struct wave_format *format) {
	return sizeof(WAVEFORMATEX) + format->given.Format.cbSize;
}

static float read_sample(const struct wave_format *format, const uint8_t *in) {
	union {
		uint8_t bytes[4];
		int32_t integer;
		float real;
	} sample = {0};
	memcpy(sample.bytes + sizeof(sample) - format->sample_size, in, format->sample_size);
	if (format->sample_size == 1) {
		sample.bytes[3] ^= 0x80; // the only size that is unsigned
	}
	return format->is_float ? sample.real : (float)sample.integer * 0x1p-31F;
}

void wave_format_convert(const struct wave_format *format, float *out, const uint8_t *in,
			 size_t frames) {
	memset(out, 0, frames * format->channels * sizeof(*out));
	for (; frames--; out += format->channels) {
		for (int i = 0; i < format->given.Format.nChannels;
		     i++, in += format->sample_size) {
			if (format->destinations[i] >= 0) {
				out[format->destinations[i]] += read_sample(format, in);
			}
		}
	}
}
