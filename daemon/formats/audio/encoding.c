#include "formats/audio/encoding.h"

#include <string.h>
#include <sys/param.h>

#include "formats/audio/pcm.h"

// For encodings without blocks of their own. Fills whole bytes with codes of any size.
#define RUN_FRAMES 768
#define BITS(low, high) ((UINT64_MAX >> (64 - (high))) & (UINT64_MAX << ((low)-1)))
#define ANY_BITS 0

struct encoding_class {
	unsigned tag;
	uint64_t bits; // a mask of the values that the header may give, from 1
	// Sets the size of a block, and corrects `bits`.
	void (*plan)(struct encoding *encoding, struct warning *warning);
	// Of one block, which may be short.
	size_t (*frames)(const struct wave_format *format, size_t size);
	bool (*decode)(struct encoding *encoding, const uint8_t *block, size_t frames,
		       float *samples);
	// For decode_blocks().
	bool (*decode_channel)(const struct wave_format *format, const uint8_t *block,
			       size_t frames, size_t channel, float *samples);
};

// The header's block size is often wrong, and is believed only where it says 24 bits lie in 32.
static void plan_pcm(struct encoding *encoding, struct warning *warning) {
	struct wave_format *format = &encoding->format;
	bool is_padded = format->bits == 24 && format->block_size == 4 * format->channels;
	unsigned size = is_padded ? 4 : (format->bits + 7) / 8;
	size = format->tag == WAVE_A_LAW || format->tag == WAVE_MU_LAW ? 1 : size;
	unsigned frame_size = size * format->channels;
	if (format->block_size && format->block_size != frame_size) {
		warning_add(warning, "its block align is %u, expected %u", format->block_size,
			    frame_size);
	} else if (format->byte_rate && format->byte_rate != frame_size * format->rate) {
		warning_add(warning, "its byte rate is %u, expected %u", format->byte_rate,
			    frame_size * format->rate);
	}
	format->bits = 8 * size;
	encoding->block_size = (size_t)RUN_FRAMES * frame_size;
	encoding->is_stateless = true;
}

static size_t count_codes(const struct wave_format *format, size_t size) {
	return size * 8 / format->bits / format->channels;
}

static bool decode_pcm(struct encoding *encoding, const uint8_t *block, size_t frames,
		       float *samples) {
	const struct wave_format *format = &encoding->format;
	pcm_decode(format, format->bits / 8, block, frames * format->channels, samples);
	return true;
}

static void plan_blocks(struct encoding *encoding, struct warning *warning) {
	struct wave_format *format = &encoding->format;
	encoding->block_size = format->block_size;
	encoding->is_stateless = true;
	if (format->tag != WAVE_MS_ADPCM) {
		return;
	}
	size_t room = ms_adpcm_frames(format, format->block_size);
	if (format->block_frames < 2 || format->block_frames > room) {
		warning_add(warning, "claims %u frames in an ADPCM block, which holds %zu",
			    format->block_frames, room);
		format->block_frames = (unsigned)room;
	}
}

static size_t count_ms_adpcm(const struct wave_format *format, size_t size) {
	return MIN(ms_adpcm_frames(format, size), format->block_frames);
}

static bool decode_blocks(struct encoding *encoding, const uint8_t *block, size_t frames,
			  float *samples) {
	const struct wave_format *format = &encoding->format;
	bool is_whole = true;
	for (size_t channel = 0; channel < format->channels; channel++) {
		is_whole &=
			encoding->class->decode_channel(format, block, frames, channel, samples);
	}
	return is_whole;
}

static void plan_apple_ima(struct encoding *encoding, struct warning *warning) {
	(void)warning;
	encoding->block_size = (size_t)APPLE_IMA_BLOCK_SIZE * encoding->format.channels;
}

static size_t count_apple_ima(const struct wave_format *format, size_t size) {
	return size / APPLE_IMA_BLOCK_SIZE / format->channels * APPLE_IMA_BLOCK_FRAMES;
}

static bool decode_apple_ima(struct encoding *encoding, const uint8_t *block, size_t frames,
			     float *samples) {
	(void)frames;
	size_t channels = encoding->format.channels;
	bool is_whole = true;
	for (size_t i = 0; i < channels; i++) {
		is_whole &=
			apple_ima_decode(&encoding->state.adpcm[i],
					 block + i * APPLE_IMA_BLOCK_SIZE, channels, samples + i);
	}
	return is_whole;
}

static void plan_codes(struct encoding *encoding, struct warning *warning) {
	(void)warning;
	struct wave_format *format = &encoding->format;
	format->bits = encoding->class->bits == ANY_BITS ? 4 : format->bits;
	encoding->block_size = (size_t)RUN_FRAMES * format->channels * format->bits / 8;
}

static int expand(struct encoding *encoding, size_t channel, unsigned code) {
	struct adpcm_state *state = &encoding->state.adpcm[channel];
	switch (encoding->format.tag) {
	case WAVE_OKI_ADPCM:
		return oki_adpcm_expand(state, code);
	case WAVE_YAMAHA_ADPCM:
		return yamaha_adpcm_expand(state, code);
	case WAVE_CREATIVE_ADPCM:
		return creative_adpcm_expand(state, code);
	default:
		return g726_expand(&encoding->state.g726[channel], code, encoding->format.bits);
	}
}

// The channels take turns, code by code.
static bool decode_codes(struct encoding *encoding, const uint8_t *block, size_t frames,
			 float *samples) {
	const struct wave_format *format = &encoding->format;
	bool is_low_first = format->tag == WAVE_YAMAHA_ADPCM || format->tag == WAVE_G726_LOW_FIRST;
	unsigned bits = format->bits, pending = 0, pending_bits = 0;
	for (size_t i = 0; i < frames * format->channels; i++) {
		if (pending_bits < bits) {
			unsigned byte = *block++;
			pending =
				is_low_first ? pending | byte << pending_bits : pending << 8 | byte;
			pending_bits += 8;
		}
		pending_bits -= bits;
		unsigned code =
			(is_low_first ? pending : pending >> pending_bits) & ((1U << bits) - 1);
		pending >>= is_low_first ? bits : 0;
		samples[i] = (float)expand(encoding, i % format->channels, code) / 32768;
	}
	return true;
}

static unsigned codes_in_byte(const struct wave_format *format) {
	return format->bits == 3 ? 3 : 8 / format->bits;
}

static size_t count_sound_blaster(const struct wave_format *format, size_t size) {
	return size * codes_in_byte(format) / format->channels;
}

// With three codes to a byte, the last has only two bits.
static bool decode_sound_blaster(struct encoding *encoding, const uint8_t *block, size_t frames,
				 float *samples) {
	const struct wave_format *format = &encoding->format;
	for (size_t i = 0, per_byte = codes_in_byte(format); i < frames * format->channels; i++) {
		unsigned left = 8 - (unsigned)(i % per_byte) * format->bits;
		unsigned bits = MIN(format->bits, left);
		unsigned code = block[i / per_byte] >> (left - bits) & ((1U << bits) - 1);
		struct adpcm_state *state = &encoding->state.adpcm[i % format->channels];
		samples[i] =
			(float)sound_blaster_adpcm_expand(state, code, bits, format->bits) / 32768;
	}
	return true;
}

static bool decode_g722(struct encoding *encoding, const uint8_t *block, size_t frames,
			float *samples) {
	for (size_t i = 0; i < frames / 2; i++) {
		g722_decode(&encoding->state.g722, block[i], samples + 2 * i);
	}
	return true;
}

static void plan_spu(struct encoding *encoding, struct warning *warning) {
	(void)warning;
	encoding->block_size = SPU_BLOCK_SIZE;
}

static size_t count_spu(const struct wave_format *format, size_t size) {
	(void)format;
	return size / SPU_BLOCK_SIZE * SPU_BLOCK_FRAMES;
}

static bool decode_spu(struct encoding *encoding, const uint8_t *block, size_t frames,
		       float *samples) {
	(void)frames;
	spu_adpcm_decode(&encoding->state.spu, block, samples);
	return true;
}

static const struct encoding_class classes[] = {
	{WAVE_PCM, BITS(1, 64), plan_pcm, count_codes, decode_pcm},
	{WAVE_FLOAT, BITS(32, 32) | BITS(64, 64), plan_pcm, count_codes, decode_pcm},
	{WAVE_A_LAW, ANY_BITS, plan_pcm, count_codes, decode_pcm},
	{WAVE_MU_LAW, ANY_BITS, plan_pcm, count_codes, decode_pcm},
	{WAVE_MS_ADPCM, ANY_BITS, plan_blocks, count_ms_adpcm, decode_blocks, ms_adpcm_decode},
	{WAVE_IMA_ADPCM, BITS(2, 5), plan_blocks, ima_adpcm_frames, decode_blocks,
	 ima_adpcm_decode},
	{WAVE_DK4_ADPCM, ANY_BITS, plan_blocks, dk4_adpcm_frames, decode_blocks, dk4_adpcm_decode},
	{WAVE_DK3_ADPCM, ANY_BITS, plan_blocks, dk3_adpcm_frames, decode_blocks, dk3_adpcm_decode},
	{WAVE_SWF_ADPCM, BITS(2, 5), plan_blocks, swf_adpcm_frames, decode_blocks,
	 swf_adpcm_decode},
	{WAVE_APPLE_IMA, ANY_BITS, plan_apple_ima, count_apple_ima, decode_apple_ima},
	{WAVE_OKI_ADPCM, ANY_BITS, plan_codes, count_codes, decode_codes},
	{WAVE_YAMAHA_ADPCM, ANY_BITS, plan_codes, count_codes, decode_codes},
	{WAVE_CREATIVE_ADPCM, ANY_BITS, plan_codes, count_codes, decode_codes},
	{WAVE_G726, BITS(2, 5), plan_codes, count_codes, decode_codes},
	{WAVE_G726_LOW_FIRST, BITS(2, 5), plan_codes, count_codes, decode_codes},
	{WAVE_G722, ANY_BITS, plan_codes, count_codes, decode_g722},
	{WAVE_SOUND_BLASTER_ADPCM, BITS(2, 4), plan_codes, count_sound_blaster,
	 decode_sound_blaster},
	{WAVE_SPU_ADPCM, ANY_BITS, plan_spu, count_spu, decode_spu},
};

static const struct encoding_class *find_class(const struct wave_format *format) {
	uint64_t bit = format->bits - 1 < 64 ? UINT64_C(1) << (format->bits - 1) : 0;
	for (size_t i = 0; i < COUNT_OF(classes); i++) {
		if (classes[i].tag == format->tag && (!classes[i].bits || classes[i].bits & bit)) {
			return format->tag != WAVE_G722 || format->channels == 1 ? &classes[i]
										 : NULL;
		}
	}
	return NULL;
}

bool encoding_init(struct encoding *encoding, const struct wave_format *format,
		   struct warning *warning, struct fault *fault) {
	*encoding = (struct encoding){.format = *format, .class = find_class(format)};
	memset(&encoding->state, 0, sizeof(encoding->state));
	if (!encoding->class) {
		return fault_set(
			fault, FAULT_UNSUPPORTED,
			"encoding 0x%04x with %u bits; expected PCM, float, A-law, mu-law, "
			"ADPCM, GSM or MP3",
			format->tag, format->bits);
	}
	encoding->class->plan(encoding, warning);
	encoding->block_frames = encoding->class->frames(&encoding->format, encoding->block_size);
	return encoding->block_frames > 0 ||
	       fault_set(fault, FAULT_CORRUPT, "a block of %zu bytes is too small for its encoding",
			 encoding->block_size);
}

uint64_t encoding_frames(const struct encoding *encoding, uint64_t size) {
	return size / encoding->block_size * encoding->block_frames +
	       encoding->class->frames(&encoding->format, size % encoding->block_size);
}

bool encoding_decode(struct encoding *encoding, const uint8_t *block, size_t frames,
		     float *samples) {
	return frames == 0 || encoding->class->decode(encoding, block, frames, samples);
}
