// Magnitudes order as their bits do, and these loops test the bits so that they can be vectorised.
#include "dsp/convert.h"

#include <endian.h>
#include <string.h>
#include <sys/param.h>

#include "dsp/kernels.h"

#define FULL_SCALE 32768.0F

static inline int32_t bits_of(float value) {
	int32_t bits;
	memcpy(&bits, &value, sizeof(bits));
	return bits;
}

static ALWAYS_INLINE float sample_at(enum pcm_format format, const uint8_t *bytes) {
	if (format == PCM_U8) {
		return (float)(*bytes - 128) / 128;
	}
	if (format == PCM_S16) {
		uint16_t bits;
		memcpy(&bits, bytes, sizeof(bits));
		return (float)(int16_t)le16toh(bits) / FULL_SCALE;
	}
	uint32_t bits;
	memcpy(&bits, bytes, sizeof(bits));
	bits = le32toh(bits);
	int32_t size = (int32_t)(bits & INT32_MAX);
	uint32_t is_kept = size >= bits_of(KERNEL_QUIETEST) && size < bits_of(INFINITY);
	bits = ((bits ^ (uint32_t)size) | (uint32_t)MIN(size, bits_of(KERNEL_LOUDEST))) & -is_kept;
	float value;
	memcpy(&value, &bits, sizeof(value));
	return value;
}

static ALWAYS_INLINE void convert(enum pcm_format format, const uint8_t *restrict bytes,
				  size_t stride, float *restrict out, size_t count) {
	for (size_t i = 0; i < count; i++) {
		out[i] = sample_at(format, bytes + i * stride);
	}
}

// Mono and stereo get loops of their own, with constant strides.
static ALWAYS_INLINE void convert_format(enum pcm_format format, size_t width, const uint8_t *bytes,
					 size_t stride, float *out, size_t count) {
	if (stride == width) {
		convert(format, bytes, width, out, count);
	} else if (stride == 2 * width) {
		convert(format, bytes, 2 * width, out, count);
	} else {
		convert(format, bytes, stride, out, count);
	}
}

void convert_to_floats(enum pcm_format format, const uint8_t *bytes, size_t stride, float *out,
		       size_t count) {
	if (format == PCM_U8) {
		convert_format(PCM_U8, 1, bytes, stride, out, count);
	} else if (format == PCM_S16) {
		convert_format(PCM_S16, sizeof(int16_t), bytes, stride, out, count);
	} else {
		convert_format(PCM_F32, sizeof(float), bytes, stride, out, count);
	}
}

bool convert_fits_16_bits(const float *samples, size_t count) {
	// Floats near this are whole numbers, so adding it rounds.
	const float rounder = 0x1.8p23F;
	int misfits = 0;
	for (size_t i = 0; i < count; i++) {
		float scaled = samples[i] * FULL_SCALE, shifted = scaled + rounder;
		uint32_t above_least =
			(uint32_t)bits_of(shifted) - (uint32_t)bits_of(rounder - FULL_SCALE);
		misfits |= (shifted - rounder != scaled) | (above_least > UINT16_MAX);
	}
	return !misfits;
}

void convert_from_floats(enum pcm_format format, const float *restrict samples,
			 uint8_t *restrict bytes, size_t count) {
	if (format == PCM_S16) {
		for (size_t i = 0; i < count; i++) {
			uint16_t bits = htole16((uint16_t)(int16_t)(samples[i] * FULL_SCALE));
			memcpy(bytes + i * sizeof(bits), &bits, sizeof(bits));
		}
	} else {
		for (size_t i = 0; i < count; i++) {
			uint32_t bits = htole32((uint32_t)bits_of(samples[i]));
			memcpy(bytes + i * sizeof(bits), &bits, sizeof(bits));
		}
	}
}
