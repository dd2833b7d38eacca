// Arithmetic on a plane: one block of one channel. Compilers turn these loops into vector code.
#ifndef FFSND_PLANE_H
#define FFSND_PLANE_H

#include <math.h>
#include <stdbool.h>
#include <stdint.h>

#include "dsp/vec4.h"

#define PLANE_FRAMES 64
#define PLANE_SILENCE 1e-6F   // -120 dBFS
#define PLANE_SAMPLE_MAX 1e9F // louder than any real mix, and far from overflowing a filter

typedef float plane[PLANE_FRAMES];

static inline float gain_from_db(float db) {
	return powf(10, db / 20);
}

// A ramp reaches its end on the block's last frame.
static inline float plane_ramp(float from, float to, int frame) {
	return from + (to - from) * ((float)(frame + 1) * (1.0F / PLANE_FRAMES));
}

// For this size memset() and memcpy() become string instructions, which are slow to start.
static inline void plane_clear(float *samples) {
#pragma GCC unroll 16
	for (int i = 0; i < PLANE_FRAMES; i += VEC4_LANES) {
		vec4_store(samples + i, (vec4){0});
	}
}

static inline void plane_copy(float *restrict out, const float *restrict in) {
#pragma GCC unroll 16
	for (int i = 0; i < PLANE_FRAMES; i += VEC4_LANES) {
		vec4_store(out + i, vec4_load(in + i));
	}
}

static inline void plane_add(float *restrict out, const float *restrict in, float gain) {
#pragma GCC unroll 16
	for (int i = 0; i < PLANE_FRAMES; i += VEC4_LANES) {
		vec4_store(out + i, vec4_load(out + i) + vec4_load(in + i) * gain);
	}
}

// The same as plane_clear() and then plane_add(), which never leaves -0.
static inline void plane_copy_scaled(float *restrict out, const float *restrict in, float gain) {
#pragma GCC unroll 16
	for (int i = 0; i < PLANE_FRAMES; i += VEC4_LANES) {
		vec4_store(out + i, 0.0F + vec4_load(in + i) * gain);
	}
}

static inline void plane_add_ramped(float *restrict out, const float *restrict in, float from,
				    float to) {
	if (from == to) {
		plane_add(out, in, to);
		return;
	}
	for (int i = 0; i < PLANE_FRAMES; i++) {
		out[i] += in[i] * plane_ramp(from, to, i);
	}
}

static inline void plane_scale(float *samples, float from, float to) {
	for (int i = 0; i < PLANE_FRAMES; i++) {
		samples[i] *= plane_ramp(from, to, i);
	}
}

// Also true of NaN: magnitudes sort like their bits, and NaN's are the highest.
static inline bool plane_exceeds(const float *samples, float limit) {
	int32_t limit_bits, margins = 0;
	memcpy(&limit_bits, &limit, sizeof(limit_bits));
#pragma GCC unroll 4
	for (int i = 0; i < PLANE_FRAMES; i++) {
		int32_t bits;
		memcpy(&bits, &samples[i], sizeof(bits));
		margins |= limit_bits - (bits & INT32_MAX);
	}
	return margins < 0;
}

// A faster test, for where a sample within rounding of the limit may count either way. The
// exponent's top bit is set in NaN, and in every float of magnitude 2 or more.
static inline bool plane_reaches(const float *samples, float limit) {
	typedef uint32_t bits4 __attribute__((vector_size(sizeof(vec4))));
	bits4 bits = {0};
#pragma GCC unroll 16
	for (int i = 0; i < PLANE_FRAMES; i += VEC4_LANES) {
		bits |= (bits4)(vec4_load(samples + i) * (2 / limit));
	}
	return (bits[0] | bits[1] | bits[2] | bits[3]) >> 30 & 1;
}

// The highest magnitude. No sample may be NaN. Integers let compilers vectorise the maximum.
static inline float samples_peak(const float *samples, size_t count) {
	int32_t highest = 0;
	for (size_t i = 0; i < count; i++) {
		int32_t bits;
		memcpy(&bits, &samples[i], sizeof(bits));
		highest = (bits & INT32_MAX) > highest ? bits & INT32_MAX : highest;
	}
	float peak;
	memcpy(&peak, &highest, sizeof(peak));
	return peak;
}

// Zeroes NaNs and huge samples, which would stay in a filter's state for ever.
static inline void plane_sanitize(float *samples) {
	if (plane_reaches(samples, PLANE_SAMPLE_MAX / 2)) {
		for (int i = 0; i < PLANE_FRAMES; i++) {
			samples[i] = fabsf(samples[i]) <= PLANE_SAMPLE_MAX ? samples[i] : 0;
		}
	}
}

// The whole blocks nearest to a time, at least one.
static inline unsigned plane_count(float ms, unsigned rate) {
	return (unsigned)fmaxf(1, roundf(ms * (float)rate / (1000.0F * PLANE_FRAMES)));
}

#endif
