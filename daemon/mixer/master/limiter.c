#include "mixer/master/limiter.h"

#define CEILING 1.0F
#define HOLD_MS 30.0F     // outlasts half a cycle of the lowest bass, which would else be bent
#define HOLD_MARGIN 1.02F // a peak this near to the ceiling renews the hold
#define RECOVERY_MS 80.0F
#define RECOVERY_GOAL 1.05F // past 1, so that the gain gets there

void limiter_init(struct limiter *limiter, unsigned rate) {
	*limiter = (struct limiter){
		.held_allows = 1,
		.gain = 1,
		.recovery = 1 / (float)plane_count(RECOVERY_MS, rate),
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
		if (plane_exceeds(samples, peak)) {
			plane_sanitize(samples);
			for (int i = 0; i < PLANE_FRAMES; i++) {
				peak = fabsf(samples[i]) > peak ? fabsf(samples[i]) : peak;
			}
		}
	}
	return CEILING / peak;
}

static float next_gain(struct limiter *limiter, float allowed) {
	float gain = limiter->gain;
	if (allowed < 1 && allowed < gain * HOLD_MARGIN) {
		limiter->holding = limiter->hold_blocks;
	} else if (limiter->holding) {
		limiter->holding--;
	} else {
		gain += (RECOVERY_GOAL - gain) * limiter->recovery;
	}
	return gain < allowed ? gain : allowed;
}

// Both ends of the ramp are gains that the block allows, so clipping only takes off rounding.
static void turn_down(float *samples, float from, float to) {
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

	float allows = allowed_gain(coming);
	float gain =
		next_gain(limiter, allows < limiter->held_allows ? allows : limiter->held_allows);
	if (gain < 1 || limiter->gain < 1) {
		for_each_bit(speaker, leaving->used) {
			turn_down(leaving->of[speaker], limiter->gain, gain);
		}
	}
	limiter->held_allows = allows;
	limiter->gain = gain;
	if (!coming->used) {
		limiter->gain = 1; // nobody hears it recover in silence
		limiter->holding = 0;
	}
	return leaving;
}

bool limiter_is_quiet(const struct limiter *limiter) {
	return !limiter->blocks[limiter->held].used;
}
