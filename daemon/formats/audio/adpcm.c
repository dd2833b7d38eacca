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

static int ima_expand(struct adpcm_state *state, unsigned code, unsigned bits) {
	unsigned sign = 1U << (bits - 1), magnitude = code & (sign - 1);
	int step = ima_steps[state->step];
	// With four bits, the IMA's recommendation rounds each term down on its own.
	int change = bits == 4 ? (step >> 3) + (code & 4 ? step : 0) + (code & 2 ? step >> 1 : 0) +
					 (code & 1 ? step >> 2 : 0)
			       : (2 * (int)magnitude + 1) * step >> (bits - 1);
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
			to_float(ima_expand(&state, pending & ((1U << bits) - 1), bits));
		pending >>= bits;
		pending_bits -= bits;
	}
	return block[IMA_WORD_SIZE * channel + 2] <= IMA_INDEX_MAX;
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
			to_float(ima_expand(state, block[2 + i / 2] >> i % 2 * 4 & 15, 4));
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
