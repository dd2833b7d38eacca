#include "mixer/spatial/binaural.h"

#include "dsp/fir.h"

// Turning by less than this, about 0.05 degrees, is not worth a new filter yet.
#define DIRECTION_TOLERANCE 0.001F

static void scale_direction(float scaled_direction[3], const float direction[3], float spread) {
	double x = direction[0], y = direction[1], z = direction[2];
	double length = sqrt(x * x + y * y + z * z), scale = length > 0 ? (1 - spread) / length : 0;
	for (unsigned axis = 0; axis < 3; axis++) {
		scaled_direction[axis] = (float)(direction[axis] * scale);
	}
}

static bool has_moved(const float from[3], const float to[3]) {
	float x = to[0] - from[0], y = to[1] - from[1], z = to[2] - from[2];
	return x * x + y * y + z * z > DIRECTION_TOLERANCE * DIRECTION_TOLERANCE;
}

static float *block_of(struct binaural *binaural) {
	return binaural->samples + BINAURAL_HISTORY;
}

// Adds the block, through the current filter, at a gain that ramps.
static void convolve(struct binaural *binaural, float from, float to, float *left, float *right) {
	const struct hrtf_filter *filter = &binaural->filter;
	for (unsigned ear = 0; ear < HRTF_EARS; ear++) {
		struct fir fir = {
			.taps = filter->taps[ear],
			.count = binaural->hrtf->taps + HRTF_FRACTION_TAPS,
			.in = block_of(binaural) - filter->delay[ear],
		};
		fir_add(ear ? right : left, &fir, from, to);
	}
}

static void keep_history(struct binaural *binaural) {
	unsigned frames = binaural->hrtf->longest;
	float *history = block_of(binaural) - frames;
	memmove(history, history + MIX_BLOCK, frames * sizeof(float));
}

void binaural_render(struct binaural *binaural, const struct hrtf *hrtf,
		     const float mono[MIX_BLOCK], const float direction[3], float spread,
		     float left[MIX_BLOCK], float right[MIX_BLOCK]) {
	float scaled_direction[3], gain = 1;
	scale_direction(scaled_direction, direction, spread);
	plane_copy(block_of(binaural), mono);
	if (!binaural->tail_frames) {
		memset(binaural->samples, 0, BINAURAL_HISTORY * sizeof(float));
	}
	if (!binaural->tail_frames || hrtf != binaural->hrtf ||
	    has_moved(binaural->scaled_direction, scaled_direction)) {
		if (binaural->tail_frames) {
			convolve(binaural, 1, 0, left, right);
			gain = 0;
		}
		binaural->hrtf = hrtf;
		memcpy(binaural->scaled_direction, scaled_direction, sizeof(scaled_direction));
		hrtf_interpolate(hrtf, scaled_direction, &binaural->filter);
	}
	convolve(binaural, gain, 1, left, right);
	keep_history(binaural);
	binaural->tail_frames = hrtf->longest;
}

bool binaural_flush(struct binaural *binaural, float left[MIX_BLOCK], float right[MIX_BLOCK]) {
	if (binaural->tail_frames) {
		plane_clear(block_of(binaural));
		convolve(binaural, 1, 1, left, right);
		keep_history(binaural);
		binaural->tail_frames -=
			binaural->tail_frames < MIX_BLOCK ? binaural->tail_frames : MIX_BLOCK;
	}
	return binaural->tail_frames;
}
