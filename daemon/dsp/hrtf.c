#include "dsp/hrtf.h"

#include <float.h>
#include <math.h>
#include <stdint.h>
#include <stdlib.h>

#include "dsp/vec4.h"

#define CORNERS 4
#define SIXTH (1.0F / 6)

struct blend {
	size_t nodes[CORNERS];
	float weights[CORNERS];
};

void hrtf_destroy(struct hrtf *hrtf) {
	free(hrtf);
}

typedef int32_t mask4 __attribute__((vector_size(sizeof(vec4))));

static vec4 choose(mask4 mask, vec4 yes, vec4 no) {
	return (vec4)((mask & (mask4)yes) | (~mask & (mask4)no));
}

// atan2() of each lane in circles, by a polynomial that is within 0.0001 degrees.
static vec4 angles_of(vec4 y, vec4 x) {
	vec4 up = choose(y < 0, -y, y), along = choose(x < 0, -x, x) + FLT_MIN;
	// This is the tangent of the angle from the quadrant's diagonal.
	vec4 t = (up - along) / (up + along), t2 = t * t, t4 = t2 * t2;
	static const float c[] = {1.59154819e-01F,  -5.30453952e-02F, 3.17378544e-02F,
				  -2.20965386e-02F, 1.52459597e-02F,  -8.76385312e-03F,
				  3.38710671e-03F,  -6.19952392e-04F};
	vec4 low = c[0] + c[1] * t2 + (c[2] + c[3] * t2) * t4;
	vec4 high = c[4] + c[5] * t2 + (c[6] + c[7] * t2) * t4;
	vec4 angle = 0.125F + t * (low + high * (t4 * t4));
	angle = choose(x < 0, 0.5F - angle, angle);
	return choose(y < 0, -angle, angle);
}

// The four nodes around a direction, with weights that add up to `total`.
static struct blend blend_nodes(const float direction[3], float total) {
	float across = sqrtf(direction[0] * direction[0] + direction[2] * direction[2]);
	vec4 circles = angles_of((vec4){direction[0], direction[1]}, (vec4){direction[2], across});
	float column = (circles[0] + 1) * HRTF_AZIMUTHS;
	float row = (2 * circles[1] + 0.5F) * (HRTF_ELEVATIONS - 1);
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
	float weights[] = {c * d * (b * -SIXTH), c * d * (a / 2), a * b * (d / -2),
			   a * b * (c * SIXTH)};
	for (size_t i = 0; i < count + HRTF_FRACTION_TAPS; i += VEC4_LANES) {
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
	float padded[HRTF_EARS][VEC4_LANES + HRTF_TAPS_MAX], delays[HRTF_EARS] = {0};
	for (unsigned ear = 0; ear < HRTF_EARS; ear++) {
		const float *responses[CORNERS];
		for (unsigned corner = 0; corner < CORNERS; corner++) {
			size_t node = blend.nodes[corner];
			responses[corner] = hrtf->responses + (node * HRTF_EARS + ear) * hrtf->taps;
			delays[ear] += blend.weights[corner] * hrtf->delays[node][ear];
		}
		float *taps = padded[ear] + VEC4_LANES;
		vec4_store(padded[ear], (vec4){0});
		vec4_store(taps + hrtf->taps, (vec4){0});
		vec4 flat = {(1 - focus) * (float)M_SQRT1_2};
		for (size_t i = 0; i < hrtf->taps; i += VEC4_LANES, flat = (vec4){0}) {
			vec4 sum = flat;
			for (unsigned corner = 0; corner < CORNERS; corner++) {
				sum += blend.weights[corner] * vec4_load(responses[corner] + i);
			}
			vec4_store(taps + i, sum);
		}
	}
	// A load that straddles two recent stores has to wait for them, so this comes afterwards.
	for (unsigned ear = 0; ear < HRTF_EARS; ear++) {
		int whole = (int)delays[ear];
		filter->delay[ear] = whole;
		delay_taps(filter->taps[ear], padded[ear] + VEC4_LANES, hrtf->taps,
			   delays[ear] - (float)whole);
	}
}
