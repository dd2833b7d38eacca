#include "dsp/hrtf.h"

#include <math.h>
#include <stdlib.h>

#include "dsp/vec4.h"

#define CORNERS 4

struct blend {
	size_t nodes[CORNERS];
	float weights[CORNERS];
};

void hrtf_destroy(struct hrtf *hrtf) {
	free(hrtf);
}

// The four nodes around a direction, with weights that add up to `total`.
static struct blend blend_nodes(const float direction[3], float total) {
	float across = sqrtf(direction[0] * direction[0] + direction[2] * direction[2]);
	float column = (atan2f(direction[0], direction[2]) / (float)(2 * M_PI) + 1) * HRTF_AZIMUTHS;
	float row = (atan2f(direction[1], across) / (float)M_PI + 0.5F) * (HRTF_ELEVATIONS - 1);
	unsigned left = (unsigned)column;
	unsigned below = row < HRTF_ELEVATIONS - 2 ? (unsigned)row : HRTF_ELEVATIONS - 2;
	float right_share = column - (float)left, upper_share = row - (float)below;
	struct blend blend;
	for (unsigned corner = 0; corner < CORNERS; corner++) {
		unsigned right = corner % 2, upper = corner / 2;
		blend.nodes[corner] =
			(below + upper) * HRTF_AZIMUTHS + (left + right) % HRTF_AZIMUTHS;
		blend.weights[corner] = total * (right ? right_share : 1 - right_share) *
					(upper ? upper_share : 1 - upper_share);
	}
	return blend;
}

// Delays by 1 + `fraction` frames, with a cubic through four taps. `in` has zeros on both sides.
static void delay_taps(float *out, const float *in, unsigned count, float fraction) {
	float a = fraction + 1, b = fraction, c = fraction - 1, d = fraction - 2;
	float weights[] = {-b * c * d / 6, a * c * d / 2, -a * b * d / 2, a * b * c / 6};
	for (unsigned i = 0; i < count + HRTF_FRACTION_TAPS; i += VEC4_LANES) {
		const float *taps = in + i;
		vec4_store(out + i, weights[0] * vec4_load(taps) +
					    weights[1] * vec4_load(taps - 1) +
					    weights[2] * vec4_load(taps - 2) +
					    weights[3] * vec4_load(taps - 3));
	}
}

void hrtf_interpolate(const struct hrtf *hrtf, const float direction[3],
		      struct hrtf_filter *filter) {
	float focus = sqrtf(direction[0] * direction[0] + direction[1] * direction[1] +
			    direction[2] * direction[2]);
	struct blend blend = blend_nodes(direction, focus);
	for (unsigned ear = 0; ear < HRTF_EARS; ear++) {
		const float *responses[CORNERS];
		float delay = 0;
		for (unsigned corner = 0; corner < CORNERS; corner++) {
			size_t node = blend.nodes[corner];
			responses[corner] = hrtf->responses + (node * HRTF_EARS + ear) * hrtf->taps;
			delay += blend.weights[corner] * hrtf->delays[node][ear];
		}
		float padded[VEC4_LANES + HRTF_TAPS_MAX], *taps = padded + VEC4_LANES;
		vec4_store(padded, (vec4){0});
		vec4_store(taps + hrtf->taps, (vec4){0});
		vec4 flat = {(1 - focus) * (float)M_SQRT1_2};
		for (unsigned i = 0; i < hrtf->taps; i += VEC4_LANES, flat = (vec4){0}) {
			vec4 sum = flat;
			for (unsigned corner = 0; corner < CORNERS; corner++) {
				sum += blend.weights[corner] * vec4_load(responses[corner] + i);
			}
			vec4_store(taps + i, sum);
		}
		filter->delay[ear] = (unsigned)fmaxf(delay, 0);
		delay_taps(filter->taps[ear], taps, hrtf->taps, delay - (float)filter->delay[ear]);
	}
}
