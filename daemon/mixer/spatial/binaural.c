#include "mixer/spatial/binaural.h"

#include <sys/param.h>

#include "common/util.h"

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

static unsigned partitions_of(const struct hrtf *hrtf) {
	return howmany(hrtf->taps + HRTF_FRACTION_TAPS, MIX_BLOCK);
}

static inline void append(struct binaural *binaural, const float *mono) {
	const struct hrtf *hrtf = binaural->hrtf;
	unsigned history =
		MAX(roundup(hrtf->longest, FIR_HISTORY_STEP), partitions_of(hrtf) * MIX_BLOCK);
	fir_kernels()->append(block_of(binaural), history, mono);
	// A few dozen voices' filters already outgrow the L1 cache.
#pragma GCC unroll 16
	for (size_t offset = 0; offset < sizeof(binaural->partitions[0]); offset += 64) {
		__builtin_prefetch((const char *)binaural->partitions + offset);
	}
}

// The ears share the voice's transform if they have the same lag, as they mostly do at 48 kHz.
static inline void convolve(struct binaural *binaural, struct fir_spectrum sums[HRTF_EARS]) {
	unsigned ears = binaural->lags[0] == binaural->lags[1] ? HRTF_EARS : 1;
	for (unsigned i = 0; i < partitions_of(binaural->hrtf); i++) {
		for (unsigned ear = 0; ear < HRTF_EARS; ear += ears) {
			fir_kernels()->convolve(&sums[ear], &binaural->partitions[i][ear], ears,
						block_of(binaural) - binaural->lags[ear] -
							i * MIX_BLOCK);
		}
	}
}

static struct fir_spectrum *use_sums(struct binaural_mix *mix, enum binaural_fade fade) {
	mix->used |= 1U << fade;
	return mix->sums[fade];
}

// As much of an ear's delay as fits goes before its taps.
static inline void set_filter(struct binaural *binaural, const struct hrtf *hrtf,
			      const struct hrtf_filter *filter) {
	unsigned taps = hrtf->taps + HRTF_FRACTION_TAPS, partitions = partitions_of(hrtf);
	binaural->hrtf = hrtf;
	alignas(64) float delayed[HRTF_EARS][HRTF_TAPS_MAX];
	for (unsigned ear = 0; ear < HRTF_EARS; ear++) {
		unsigned first = MIN(filter->delay[ear], partitions * MIX_BLOCK - taps);
		binaural->lags[ear] = filter->delay[ear] - first;
		for (unsigned i = 0; i < partitions; i++) {
			plane_clear(delayed[ear] + i * MIX_BLOCK);
		}
		for (unsigned i = 0; i < taps; i += HRTF_TAP_GROUP) {
			memcpy(delayed[ear] + first + i, filter->taps[ear] + i,
			       HRTF_TAP_GROUP * sizeof(float));
		}
	}
	for (unsigned i = 0; i < partitions; i++) {
		for (unsigned ear = 0; ear < HRTF_EARS; ear++) {
			fir_kernels()->transform(&binaural->partitions[i][ear],
						 delayed[ear] + i * MIX_BLOCK);
		}
	}
}

static void drain(struct fir_spectrum sums[HRTF_EARS], enum binaural_fade fade, float *left,
		  float *right) {
	for (unsigned ear = 0; ear < HRTF_EARS; ear++) {
		fir_kernels()->drain(ear ? right : left, &sums[ear], fade != BINAURAL_IN,
				     fade != BINAURAL_OUT);
	}
}

static void note_direction(struct binaural *binaural, const float direction[3], float spread,
			   float scaled_direction[3]) {
	memcpy(binaural->direction, direction, sizeof(binaural->direction));
	binaural->spread = spread;
	scale_direction(scaled_direction, direction, spread);
}

// The first block is drained on its own, so that no rounding noise comes before the sound.
static NOINLINE void start(struct binaural *binaural, const struct hrtf *hrtf, const float *mono,
			   const float direction[3], float spread, float *left, float *right) {
	struct hrtf_filter filter;
	note_direction(binaural, direction, spread, binaural->scaled_direction);
	hrtf_interpolate(hrtf, binaural->scaled_direction, &filter);
	set_filter(binaural, hrtf, &filter);
	memset(binaural->samples, 0, sizeof(binaural->samples));
	append(binaural, mono);
	struct fir_spectrum sums[HRTF_EARS] = {0};
	plane ears[HRTF_EARS] = {0};
	convolve(binaural, sums);
	drain(sums, BINAURAL_STEADY, ears[0], ears[1]);
	unsigned frame = 0;
	while (frame < MIX_BLOCK && mono[frame] == 0) {
		frame++;
	}
	for (; frame < MIX_BLOCK; frame++) {
		left[frame] += ears[0][frame];
		right[frame] += ears[1][frame];
	}
}

// Makes a new filter if the voice needs one, and fades out the old. Gives the fade of the new.
static NOINLINE enum binaural_fade follow(struct binaural *binaural, const struct hrtf *hrtf,
					  const float direction[3], float spread,
					  struct binaural_mix *mix) {
	float scaled_direction[3];
	note_direction(binaural, direction, spread, scaled_direction);
	if (hrtf == binaural->hrtf && !has_moved(binaural->scaled_direction, scaled_direction)) {
		return BINAURAL_STEADY;
	}
	memcpy(binaural->scaled_direction, scaled_direction, sizeof(scaled_direction));
	struct hrtf_filter filter;
	hrtf_interpolate(hrtf, scaled_direction, &filter);
	convolve(binaural, use_sums(mix, BINAURAL_OUT));
	set_filter(binaural, hrtf, &filter);
	return BINAURAL_IN;
}

void binaural_render(struct binaural *binaural, const struct hrtf *hrtf,
		     const float mono[MIX_BLOCK], const float direction[3], float spread,
		     struct binaural_mix *mix, float left[MIX_BLOCK], float right[MIX_BLOCK]) {
	if (binaural->tail_frames) {
		append(binaural, mono);
		enum binaural_fade fade = BINAURAL_STEADY;
		const float *last = binaural->direction;
		if (hrtf != binaural->hrtf || direction[0] != last[0] || direction[1] != last[1] ||
		    direction[2] != last[2] || spread != binaural->spread) {
			fade = follow(binaural, hrtf, direction, spread, mix);
		}
		convolve(binaural, use_sums(mix, fade));
	} else {
		start(binaural, hrtf, mono, direction, spread, left, right);
	}
	binaural->tail_frames = hrtf->longest;
}

void binaural_drain(struct binaural_mix *mix, float left[MIX_BLOCK], float right[MIX_BLOCK]) {
	for (unsigned fade = 0; fade < BINAURAL_FADES; fade++) {
		if (mix->used & 1U << fade) {
			drain(mix->sums[fade], fade, left, right);
		}
	}
	mix->used = 0;
}

bool binaural_flush(struct binaural *binaural, float left[MIX_BLOCK], float right[MIX_BLOCK]) {
	if (binaural->tail_frames) {
		static const plane silence;
		struct fir_spectrum sums[HRTF_EARS] = {0};
		append(binaural, silence);
		convolve(binaural, sums);
		drain(sums, BINAURAL_STEADY, left, right);
		binaural->tail_frames -= MIN(binaural->tail_frames, MIX_BLOCK);
	}
	return binaural->tail_frames;
}
