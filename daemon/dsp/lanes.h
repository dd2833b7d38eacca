// Four floats at once, on any processor. A recursive filter cannot take several frames at a time,
// so it takes four channels, turned on their side.
#ifndef FFSND_LANES_H
#define FFSND_LANES_H

#include <string.h>

#define LANES 4

typedef float lanes __attribute__((vector_size(LANES * sizeof(float))));

struct lane_square {
	lanes rows[LANES];
};

static inline lanes lanes_load(const float *samples) {
	lanes loaded;
	memcpy(&loaded, samples, sizeof(loaded));
	return loaded;
}

static inline void lanes_store(float *samples, lanes stored) {
	memcpy(samples, &stored, sizeof(stored));
}

static inline struct lane_square lanes_transpose(lanes a, lanes b, lanes c, lanes d) {
	lanes ab_low = __builtin_shufflevector(a, b, 0, 4, 1, 5);
	lanes ab_high = __builtin_shufflevector(a, b, 2, 6, 3, 7);
	lanes cd_low = __builtin_shufflevector(c, d, 0, 4, 1, 5);
	lanes cd_high = __builtin_shufflevector(c, d, 2, 6, 3, 7);
	return (struct lane_square){{
		__builtin_shufflevector(ab_low, cd_low, 0, 1, 4, 5),
		__builtin_shufflevector(ab_low, cd_low, 2, 3, 6, 7),
		__builtin_shufflevector(ab_high, cd_high, 0, 1, 4, 5),
		__builtin_shufflevector(ab_high, cd_high, 2, 3, 6, 7),
	}};
}

// Four frames of four channels, a frame in each row.
static inline struct lane_square lanes_gather(const float *const channels[LANES], int frame) {
	return lanes_transpose(lanes_load(channels[0] + frame), lanes_load(channels[1] + frame),
			       lanes_load(channels[2] + frame), lanes_load(channels[3] + frame));
}

static inline void lanes_scatter(float *const channels[LANES], int frame,
				 struct lane_square frames) {
	struct lane_square turned =
		lanes_transpose(frames.rows[0], frames.rows[1], frames.rows[2], frames.rows[3]);
#pragma GCC unroll 4
	for (int i = 0; i < LANES; i++) {
		lanes_store(channels[i] + frame, turned.rows[i]);
	}
}

#endif
