#include "mixer/master/limiter.h"

#define CEILING 1.0F
#define HOLD_MS 30.0F     // over half a cycle of the lowest bass, so as not to distort it
#define HOLD_MARGIN 1.02F // a peak this near to the ceiling renews the hold
#define RELEASE_MS 80.0F
#define RELEASE_GOAL 1.05F // past 1, so that the gain gets there

void limiter_init(struct limiter *limiter, unsigned rate) {
	*limiter = (struct limiter){
		.held_gain_max = 1,
		.gain = 1,
		.release = 1 / (float)plane_count(RELEASE_MS, rate),
		.hold_blocks = plane_count(HOLD_MS, rate),
	};
}

struct planes *limiter_input(struct limiter *limiter) {
	struct planes *input = &limiter->blocks[!limiter->held];
	input->used = 0;
	return input;
}

static float allowed_gain(struct planes *block) {
	float peak = CEILING;
	for_each_bit(speaker, block->used) {
		float *samples = block->of[speaker];
		if (plane_reaches(samples, CEILING)) {
			plane_sanitize(samples);
			float own = samples_peak(samples, PLANE_FRAMES);
			peak = own > peak ? own : peak;
		}
	}
	return CEILING / peak;
}

static float next_gain(struct limiter *limiter, float allowed) {
	float gain = limiter->gain;
	if (allowed < 1 && allowed < gain * HOLD_MARGIN) {
		limiter->hold_left = limiter->hold_blocks;
	} else if (limiter->hold_left) {
		limiter->hold_left--;
	} else {
		gain += (RELEASE_GOAL - gain) * limiter->release;
	}
	return gain < allowed ? gain : allowed;
}

// Both ends of the ramp are gains that the block allows, so clipping only takes off rounding.
static void apply_gain(float *samples, float from, float to) {
	for (int i = 0; i < PLANE_FRAMES; i++) {
		float sample = samples[i] * plane_ramp(from, to, i);
		sample = sample < CEILING ? sample : CEILING;
		samples[i] = sample > -CEILING ? sample : -CEILING;
	}
}

const struct planes *limiter_run(struct limiter *limiter) {
	struct planes *leaving = &limiter->blocks[limiter->held];
	limiter->held = !limiter->held;
	struct planes *coming = &limiter->blocks[limiter->held];
	for_each_bit(speaker, limiter->dirty[limiter->held] & ~coming->used) {
		plane_clear(coming->of[speaker]);
	}
	limiter->dirty[limiter->held] = coming->used;

	float gain_max = allowed_gain(coming);
	float gain = next_gain(limiter, gain_max < limiter->held_gain_max ? gain_max
									  : limiter->held_gain_max);
	if (gain < 1 || limiter->gain < 1) {
		for_each_bit(speaker, leaving->used) {
			apply_gain(leaving->of[speaker], limiter->gain, gain);
		}
	}
	limiter->held_gain_max = gain_max;
	limiter->gain = gain;
	if (!coming->used) {
		limiter->gain = 1; // in silence the release can be instant
		limiter->hold_left = 0;
	}
	return leaving;
}

bool limiter_is_quiet(const struct limiter *limiter) {
	return !limiter->blocks[limiter->held].used;
}
