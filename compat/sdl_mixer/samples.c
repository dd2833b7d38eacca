#include "compat/sdl_mixer/samples.h"

#include <math.h>
#include <string.h>

// The parts of a format, which SDL 1.2 has no names for.
#define BITS 0x00ff
#define IS_FLOAT 0x0100
#define IS_BIG_ENDIAN 0x1000
#define IS_SIGNED 0x8000
#define FULL_SCALE 0x1p31

bool samples_is_known(Uint16 format) {
	unsigned kind = format & ~IS_BIG_ENDIAN;
	return format == AUDIO_U8 || format == AUDIO_S8 || kind == AUDIO_U16LSB ||
	       kind == AUDIO_S16LSB || (IS_SDL2 && (kind & ~IS_FLOAT) == (IS_SIGNED | 32));
}

size_t samples_size(Uint16 format) {
	return (format & BITS) / 8;
}

// Where a sample's byte lies in a word whose top holds the sample.
static unsigned shift_of(Uint16 format, size_t byte) {
	return 24 - 8 * (format & IS_BIG_ENDIAN ? byte : samples_size(format) - 1 - byte);
}

static uint32_t sign_flip(Uint16 format) {
	return format & IS_SIGNED ? 0 : UINT32_C(1) << 31;
}

void samples_to_float(float *out, const Uint8 *in, Uint16 format, size_t count) {
	if (format == AUDIO_S16SYS) { // nearly every game's, so it is made quick
		for (size_t i = 0; i < count; i++) {
			Sint16 sample;
			memcpy(&sample, in + i * sizeof(sample), sizeof(sample));
			out[i] = (float)sample * 0x1p-15F;
		}
		return;
	}
	for (size_t i = 0; i < count; i++) {
		uint32_t word = sign_flip(format);
		for (size_t byte = 0; byte < samples_size(format); byte++) {
			word ^= (uint32_t)*in++ << shift_of(format, byte);
		}
		if (format & IS_FLOAT) {
			memcpy(&out[i], &word, sizeof(word));
		} else {
			out[i] = (float)((int32_t)word / FULL_SCALE);
		}
	}
}

void samples_from_float(Uint8 *out, const float *in, Uint16 format, size_t count) {
	if (format == AUDIO_S16SYS) {
		for (size_t i = 0; i < count; i++) {
			float scaled = in[i] * 0x1p15F;
			Sint16 sample = (Sint16)(scaled > INT16_MAX   ? INT16_MAX
						 : scaled > INT16_MIN ? lrintf(scaled)
								      : INT16_MIN);
			memcpy(out + i * sizeof(sample), &sample, sizeof(sample));
		}
		return;
	}
	double step = ldexp(1, 32 - (format & BITS));
	for (size_t i = 0; i < count; i++) {
		uint32_t word;
		if (format & IS_FLOAT) {
			memcpy(&word, &in[i], sizeof(word));
		} else {
			double scaled = in[i] * FULL_SCALE + step / 2;
			word = (uint32_t)(int32_t)floor(fmin(fmax(scaled, INT32_MIN), INT32_MAX));
		}
		word ^= sign_flip(format);
		for (size_t byte = 0; byte < samples_size(format); byte++) {
			*out++ = (Uint8)(word >> shift_of(format, byte));
		}
	}
}
