// The kernels of fir.h for any processor.
#include "dsp/vec4.h"

#define WIDTH VEC4_LANES

typedef vec4 vector;

static inline vector multiply_add(vector a, vector b, vector sum) {
	return sum + a * b;
}

static inline vector multiply_subtract(vector a, vector b, vector sum) {
	return sum - a * b;
}

static inline void transpose(vector rows[WIDTH]) {
	struct vec4x4 transposed = vec4_transpose(rows[0], rows[1], rows[2], rows[3]);
	memcpy(rows, transposed.rows, sizeof(transposed.rows));
}

#include "dsp/fir_kernels.h"

const struct fir_kernels fir_scalar = {append, transform, convolve, drain};
