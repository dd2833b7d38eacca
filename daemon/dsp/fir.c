#include "dsp/fir.h"

#include "dsp/isa.h"
#include "dsp/vec4.h"

#define SUMS 8 // as many as stay in registers

// Each lane is one frame of output, so the sums never cross lanes.
void fir_add_scalar(float *out, const struct fir *fir, float from, float to) {
	for (int first = 0; first < PLANE_FRAMES; first += SUMS * VEC4_LANES) {
		vec4 sums[SUMS] = {0};
		for (size_t tap = 0; tap < fir->count; tap++) {
#pragma GCC unroll 8
			for (size_t i = 0; i < SUMS; i++) {
				sums[i] += fir->taps[tap] *
					   vec4_load(fir->in + first - tap + i * VEC4_LANES);
			}
		}
		float step = (to - from) / PLANE_FRAMES;
		vec4 gain = from + step * ((float)first + (vec4){1, 2, 3, 4});
#pragma GCC unroll 8
		for (size_t i = 0; i < SUMS; i++) {
			float *frames = out + first + i * VEC4_LANES;
			vec4_store(frames, vec4_load(frames) + gain * sums[i]);
			gain += step * VEC4_LANES;
		}
	}
}

void fir_add(float *out, const struct fir *fir, float from, float to) {
#if HAVE_AVX2
	if (isa_uses_avx2()) {
		fir_add_avx2(out, fir, from, to);
		return;
	}
#endif
	fir_add_scalar(out, fir, from, to);
}
