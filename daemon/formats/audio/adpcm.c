#include "formats/audio/adpcm.h"

#include <stdlib.h>
#include <sys/param.h>

#include "formats/audio/clamp.h"

#define MS_HEADER_SIZE 7 // for each channel
#define MS_HEADER_FRAMES 2
#define MS_STEP_MIN 16
#define MS_STEP_MAX (INT32_MAX / 768) // bad data triples the step at each sample
#define IMA_WORD_SIZE 4               // channels take turns, by this many bytes
#define IMA_INDEX_MAX 88
#define DK4_HEADER_SIZE 4 // for each channel
#define DK3_HEADER_SIZE 16
#define SWF_HEADER_BITS 22 // for each channel
#define SWF_PACKET_FRAMES 4096
#define OKI_FIRST_STEP 8 // OKI's steps are a part of IMA's
#define OKI_INDEX_MAX 48

// What a code's magnitude multiplies the step by, in 256ths.
static const int32_t step_factors[] = {230, 230, 230, 230, 307, 409, 512, 614, 768};

static const int16_t ima_steps[IMA_INDEX_MAX + 1] = {
	7,     8,     9,     10,    11,    12,    13,    14,    16,    17,    19,    21,    23,
	25,    28,    31,    34,    37,    41,    45,    50,    55,    60,    66,    73,    80,
	88,    97,    107,   118,   130,   143,   157,   173,   190,   209,   230,   253,   279,
	307,   337,   371,   408,   449,   494,   544,   598,   658,   724,   796,   876,   963,
	1060,  1166,  1282,  1411,  1552,  1707,  1878,  2066,  2272,  2499,  2749,  3024,  3327,
	3660,  4026,  4428,  4871,  5358,  5894,  6484,  7132,  7845,  8630,  9493,  10442, 11487,
	12635, 13899, 15289, 16818, 18500, 20350, 22385, 24623, 27086, 29794, 32767,
};

static int16_t le16_at(const uint8_t *bytes) {
	return (int16_t)(bytes[0] | bytes[1] << 8);
}

static float to_float(int sample) {
	return (float)sample / 32768;
}

size_t ms_adpcm_frames(const struct wave_format *format, size_t size) {
	size_t header = (size_t)MS_HEADER_SIZE * format->channels;
	return size < header ? 0 : (size - header) * 2 / format->channels + MS_HEADER_FRAMES;
}

// Rounds as Windows and sox do. The header holds each field for every channel before the next.
bool ms_adpcm_decode(const struct wave_format *format, const uint8_t *block, size_t frames,
		     size_t channel, float *samples) {
	static const int16_t standard_pairs[MS_ADPCM_PAIRS][2] = {
		{256, 0}, {512, -256}, {0, 0}, {192, 64}, {240, 0}, {460, -208}, {392, -232},
	};
	size_t channels = format->channels, choice = block[channel];
	if (choice >= MAX(format->pair_count, MS_ADPCM_PAIRS)) {
		return false;
	}
	const int16_t *pair =
		(choice < format->pair_count ? format->pairs : standard_pairs)[choice];
	int step = le16_at(block + channels + 2 * channel);
	int newer = le16_at(block + 3 * channels + 2 * channel);
	int older = le16_at(block + 5 * channels + 2 * channel);
	samples[channel] = to_float(older);
	samples[channels + channel] = to_float(newer);

	samples += MS_HEADER_FRAMES * channels;
	const uint8_t *codes = block + MS_HEADER_SIZE * channels;
	for (size_t i = channel; i < (frames - MS_HEADER_FRAMES) * channels; i += channels) {
		int code = ((i % 2 ? codes[i / 2] & 15 : codes[i / 2] >> 4) ^ 8) - 8;
		int64_t predicted = ((int64_t)newer * pair[0] + (int64_t)older * pair[1]) >> 8;
		older = newer;
		newer = clamp_int16(predicted + (int64_t)code * step);
		step = clamp_int(step * step_factors[abs(code)] >> 8, MS_STEP_MIN, MS_STEP_MAX);
		samples[i] = to_float(newer);
	}
	return true;
}

// What a code of 2 to 5 bits adds to the index of the step.
static int ima_index_change(unsigned magnitude, unsigned bits) {
	static const int8_t rises[][8] = {{2}, {1, 2}, {2, 4, 6, 8}, {1, 2, 4, 6, 8, 10, 13, 16}};
	unsigned half = 1U << (bits - 2);
	return magnitude < half ? -1 : rises[bits - 2][magnitude - half];
}

// IMA's relatives differ only in rounding: each term of the change may be rounded down on its own.
static int ima_expand(struct adpcm_state *state, unsigned code, unsigned bits, bool rounds_terms) {
	unsigned sign = 1U << (bits - 1), magnitude = code & (sign - 1);
	int step = ima_steps[state->step];
	int change = (rounds_terms ? step : (2 * (int)magnitude + 1) * step) >> (bits - 1);
	for (unsigned bit = 0; rounds_terms && bit < bits - 1; bit++) {
		change += magnitude >> bit & 1 ? step >> (bits - 2 - bit) : 0;
	}
	state->sample = clamp_int16(state->sample + (code & sign ? -change : change));
	state->step = clamp_int(state->step + ima_index_change(magnitude, bits), 0, IMA_INDEX_MAX);
	return state->sample;
}

// A word of header with the first frame, then groups of as few words as hold whole codes.
size_t ima_adpcm_frames(const struct wave_format *format, size_t size) {
	size_t words = size / ((size_t)IMA_WORD_SIZE * format->channels);
	size_t group = format->bits % 2 ? format->bits : 1;
	return words ? 1 + (words - 1) / group * group * 32 / format->bits : 0;
}

bool ima_adpcm_decode(const struct wave_format *format, const uint8_t *block, size_t frames,
		      size_t channel, float *samples) {
	const uint8_t *word = block + IMA_WORD_SIZE * channel;
	struct adpcm_state state = {le16_at(word), MIN(word[2], IMA_INDEX_MAX)};
	samples[channel] = to_float(state.sample);
	uint64_t pending = 0;
	unsigned bits = format->bits, pending_bits = 0;
	for (size_t frame = 1; frame < frames; frame++) {
		if (pending_bits < bits) {
			word += (size_t)IMA_WORD_SIZE * format->channels;
			for (size_t i = 0; i < IMA_WORD_SIZE; i++, pending_bits += 8) {
				pending |= (uint64_t)word[i] << pending_bits;
			}
		}
		samples[frame * format->channels + channel] =
			to_float(ima_expand(&state, pending & ((1U << bits) - 1), bits, bits == 4));
		pending >>= bits;
		pending_bits -= bits;
	}
	return block[IMA_WORD_SIZE * channel + 2] <= IMA_INDEX_MAX;
}

size_t dk4_adpcm_frames(const struct wave_format *format, size_t size) {
	size_t header = (size_t)DK4_HEADER_SIZE * format->channels;
	return size < header ? 0 : 1 + (size - header) * 2 / format->channels;
}

// Duck's DK4 has IMA's header, and then the channels take turns by codes, the high one first.
bool dk4_adpcm_decode(const struct wave_format *format, const uint8_t *block, size_t frames,
		      size_t channel, float *samples) {
	size_t channels = format->channels;
	const uint8_t *header = block + DK4_HEADER_SIZE * channel;
	const uint8_t *codes = block + DK4_HEADER_SIZE * channels;
	struct adpcm_state state = {le16_at(header), MIN(header[2], IMA_INDEX_MAX)};
	samples[channel] = to_float(state.sample);
	for (size_t i = channel; i < (frames - 1) * channels; i += channels) {
		unsigned code = i % 2 ? codes[i / 2] & 15 : codes[i / 2] >> 4;
		samples[channels + i] = to_float(ima_expand(&state, code, 4, false));
	}
	return header[2] <= IMA_INDEX_MAX;
}

size_t dk3_adpcm_frames(const struct wave_format *format, size_t size) {
	bool is_usable = format->channels == 2 && size >= DK3_HEADER_SIZE;
	return is_usable ? (size - DK3_HEADER_SIZE) * 2 / 3 * 2 : 0;
}

// Duck's DK3 is stereo. Two frames are three codes, the low one first: sum, difference and sum.
bool dk3_adpcm_decode(const struct wave_format *format, const uint8_t *block, size_t frames,
		      size_t channel, float *samples) {
	(void)format;
	struct adpcm_state sum = {le16_at(block + 10), MIN(block[14], IMA_INDEX_MAX)};
	struct adpcm_state difference = {le16_at(block + 12), MIN(block[15], IMA_INDEX_MAX)};
	for (size_t i = 0, frame = 0; frame < frames; i++) {
		unsigned code = block[DK3_HEADER_SIZE + i / 2] >> i % 2 * 4 & 15;
		ima_expand(i % 3 == 1 ? &difference : &sum, code, 4, false);
		if (i % 3) {
			int side = channel ? -difference.sample : difference.sample;
			samples[2 * frame++ + channel] = to_float(clamp_int16(sum.sample + side));
		}
	}
	return block[14] <= IMA_INDEX_MAX && block[15] <= IMA_INDEX_MAX;
}

static size_t swf_packet_bits(const struct wave_format *format) {
	return (SWF_HEADER_BITS + (SWF_PACKET_FRAMES - 1) * (size_t)format->bits) *
	       format->channels;
}

// Two bits for the size of a code, and then packets, of which the last may be short.
size_t swf_adpcm_frames(const struct wave_format *format, size_t size) {
	size_t bits = size ? size * 8 - 2 : 0, packet = swf_packet_bits(format);
	size_t rest = bits % packet / format->channels;
	return bits / packet * SWF_PACKET_FRAMES +
	       (rest < SWF_HEADER_BITS ? 0 : 1 + (rest - SWF_HEADER_BITS) / format->bits);
}

static unsigned bits_at(const uint8_t *bytes, size_t first, unsigned count) {
	unsigned value = 0;
	for (size_t i = first; i < first + count; i++) {
		value = value << 1 | (bytes[i / 8] >> (7 - i % 8) & 1);
	}
	return value;
}

// Flash's packet has each channel's first sample and step, and then their codes in turn.
bool swf_adpcm_decode(const struct wave_format *format, const uint8_t *block, size_t frames,
		      size_t channel, float *samples) {
	size_t channels = format->channels;
	unsigned bits = format->bits;
	struct adpcm_state state = {0};
	for (size_t frame = 0; frame < frames; frame++) {
		size_t at = 2 + frame / SWF_PACKET_FRAMES * swf_packet_bits(format);
		size_t within = frame % SWF_PACKET_FRAMES;
		if (within == 0) {
			at += SWF_HEADER_BITS * channel;
			state = (struct adpcm_state){(int16_t)bits_at(block, at, 16),
						     (int32_t)bits_at(block, at + 16, 6)};
		} else {
			at += SWF_HEADER_BITS * channels +
			      ((within - 1) * channels + channel) * bits;
			ima_expand(&state, bits_at(block, at, bits), bits, true);
		}
		samples[frame * channels + channel] = to_float(state.sample);
	}
	return bits_at(block, 0, 2) + 2 == bits;
}

// The header has only the top nine bits of the sample, so the last block's is kept if it agrees.
bool apple_ima_decode(struct adpcm_state *state, const uint8_t *block, size_t stride,
		      float *samples) {
	int sample = (int16_t)(block[0] << 8 | (block[1] & 0x80)), index = block[1] & 0x7f;
	if (index != state->step || abs(sample - state->sample) > 0x7f) {
		*state = (struct adpcm_state){sample, MIN(index, IMA_INDEX_MAX)};
	}
	for (size_t i = 0; i < APPLE_IMA_BLOCK_FRAMES; i++) {
		samples[i * stride] =
			to_float(ima_expand(state, block[2 + i / 2] >> i % 2 * 4 & 15, 4, true));
	}
	return index <= IMA_INDEX_MAX;
}

// A code of four bits is a sign, and an odd number of eighths of the step.
static int change_of(unsigned code, int step) {
	int change = (2 * (int)(code & 7) + 1) * step >> 3;
	return code & 8 ? -change : change;
}

// Its samples have 12 bits.
int oki_adpcm_expand(struct adpcm_state *state, unsigned code) {
	int change = change_of(code, ima_steps[OKI_FIRST_STEP + state->step]);
	state->sample = clamp_int(state->sample + change, -2048, 2047);
	state->step = clamp_int(state->step + ima_index_change(code & 7, 4), 0, OKI_INDEX_MAX);
	return state->sample * 16;
}

int yamaha_adpcm_expand(struct adpcm_state *state, unsigned code) {
	int step = MAX(state->step, 127);
	state->sample = clamp_int16(state->sample + change_of(code, step));
	state->step = MIN(step * step_factors[code & 7] >> 8, 24576);
	return state->sample;
}

int creative_adpcm_expand(struct adpcm_state *state, unsigned code) {
	int step = MAX(state->step, 511);
	state->sample = clamp_int16((state->sample * 254 >> 8) + change_of(code, step));
	state->step = MIN(step * step_factors[code & 7] >> 8, INT16_MAX);
	return state->sample;
}

// The card's samples have 8 bits. They are scaled by 128, which is the level that ffmpeg gives.
int sound_blaster_adpcm_expand(struct adpcm_state *state, unsigned code, unsigned bits,
			       unsigned format_bits) {
	unsigned sign = 1U << (bits - 1), magnitude = code & (sign - 1);
	int change = (int)magnitude << (state->step + (format_bits == 2 ? 2 : 0));
	state->sample = clamp_int(state->sample + (code & sign ? -change : change), -128, 127);
	state->step = clamp_int(state->step + (magnitude >= 2 * bits - 3) - (magnitude == 0), 0, 3);
	return state->sample * 128;
}
