#include "formats/audio/pcm.h"

#include <endian.h>
#include <math.h>
#include <string.h>

size_t pcm_sample_size(enum pcm_format format) {
	static const size_t sizes[] = {[PCM_U8] = 1, [PCM_S16] = 2, [PCM_F32] = 4};
	return sizes[format];
}

static float read_f32(const uint8_t *bytes) {
	union {
		uint32_t bits;
		float value;
	} sample;
	memcpy(&sample.bits, bytes, sizeof(sample.bits));
	sample.bits = le32toh(sample.bits);
	return isfinite(sample.value) ? sample.value : 0;
}

void pcm_to_float(enum pcm_format format, const uint8_t *bytes, size_t count, float *samples) {
	if (format == PCM_U8) {
		for (size_t i = 0; i < count; i++) {
			samples[i] = (float)(bytes[i] - 128) / 128;
		}
	} else if (format == PCM_S16) {
		for (size_t i = 0; i < count; i++) {
			samples[i] = (float)(int16_t)(bytes[2 * i] | bytes[2 * i + 1] << 8) / 32768;
		}
	} else {
		for (size_t i = 0; i < count; i++) {
			samples[i] = read_f32(bytes + 4 * i);
		}
	}
}

// G.711: a sign, three bits of exponent and four of mantissa.
static float expand_a_law(unsigned code) {
	code ^= 0x55;
	unsigned exponent = code >> 4 & 7, mantissa = (code & 15) << 4 | 8;
	float value = (float)(exponent ? (mantissa | 256) << (exponent - 1) : mantissa) / 32768;
	return code & 0x80 ? value : -value;
}

static float expand_mu_law(unsigned code) {
	enum {
		BIAS = 132
	};
	code ^= 0xff;
	float value = (float)(((((code & 15) << 3) + BIAS) << (code >> 4 & 7)) - BIAS) / 32768;
	return code & 0x80 ? -value : value;
}

// The sample in the top bits of the result.
static uint64_t read_bits(const uint8_t *bytes, size_t size, bool big_endian) {
	uint64_t bits = 0;
	for (size_t i = 0; i < size; i++) {
		bits = bits >> 8 | (uint64_t)bytes[big_endian ? size - 1 - i : i] << 56;
	}
	return bits;
}

static float float_of_bits(uint64_t bits, size_t size) {
	union {
		uint32_t bits;
		float value;
	} narrow = {(uint32_t)(bits >> 32)};
	union {
		uint64_t bits;
		double value;
	} wide = {bits};
	return size == sizeof(float) ? narrow.value : (float)wide.value;
}

void pcm_decode(const struct wave_format *format, size_t size, const uint8_t *bytes, size_t count,
		float *samples) {
	bool is_integer = format->tag == WAVE_PCM;
	if (is_integer && size == 1 && !format->signed_bytes) {
		pcm_to_float(PCM_U8, bytes, count, samples);
	} else if (!format->big_endian && size == (is_integer ? 2 : 4)) {
		pcm_to_float(is_integer ? PCM_S16 : PCM_F32, bytes, count, samples);
	} else if (format->tag == WAVE_A_LAW || format->tag == WAVE_MU_LAW) {
		for (size_t i = 0; i < count; i++) {
			samples[i] = (format->tag == WAVE_A_LAW ? expand_a_law
								: expand_mu_law)(bytes[i]);
		}
	} else {
		for (size_t i = 0; i < count; i++) {
			uint64_t bits = read_bits(bytes + i * size, size, format->big_endian);
			samples[i] = is_integer ? (float)(int64_t)bits * 0x1p-63F
						: float_of_bits(bits, size);
		}
	}
}
