// A vector of four floats, on any processor. A recursive filter cannot process several frames at
// once, so it takes four channels instead, transposed to have a frame in each vector.
#ifndef FFSND_VEC4_H
#define FFSND_VEC4_H

#include <string.h>

#define VEC4_LANES 4

typedef float vec4 __attribute__((vector_size(VEC4_LANES * sizeof(float))));

struct vec4x4 {
	vec4 rows[VEC4_LANES];
};

static inline vec4 vec4_load(const float *samples) {
	vec4 loaded;
	memcpy(&loaded, samples, sizeof(loaded));
	return loaded;
}

static inline void vec4_store(float *samples, vec4 stored) {
	memcpy(samples, &stored, sizeof(stored));
}

static inline struct vec4x4 vec4_transpose(vec4 a, vec4 b, vec4 c, vec4 d) {
	vec4 ab_low = __builtin_shufflevector(a, b, 0, 4, 1, 5);
	vec4 ab_high = __builtin_shufflevector(a, b, 2, 6, 3, 7);
	vec4 cd_low = __builtin_shufflevector(c, d, 0, 4, 1, 5);
	vec4 cd_high = __builtin_shufflevector(c, d, 2, 6, 3, 7);
	return (struct vec4x4){{
		__builtin_shufflevector(ab_low, cd_low, 0, 1, 4, 5),
		__builtin_shufflevector(ab_low, cd_low, 2, 3, 6, 7),
		__builtin_shufflevector(ab_high, cd_high, 0, 1, 4, 5),
		__builtin_shufflevector(ab_high, cd_high, 2, 3, 6, 7),
	}};
}

// Four frames of four channels, a frame in each row.
static inline struct vec4x4 vec4_gather(const float *const channels[VEC4_LANES], int frame) {
	return vec4_transpose(vec4_load(channels[0] + frame), vec4_load(channels[1] + frame),
			      vec4_load(channels[2] + frame), vec4_load(channels[3] + frame));
}

static inline void vec4_scatter(float *const channels[VEC4_LANES], int frame,
				struct vec4x4 frames) {
	struct vec4x4 transposed =
		vec4_transpose(frames.rows[0], frames.rows[1], frames.rows[2], frames.rows[3]);
#pragma GCC unroll 4
	for (int i = 0; i < VEC4_LANES; i++) {
		vec4_store(channels[i] + frame, transposed.rows[i]);
	}
}

#endif
