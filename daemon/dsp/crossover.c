#include "dsp/crossover.h"

#define DAMPING ((float)M_SQRT2) // Butterworth

struct tuning {
	float step, scale;
};

// A state-variable filter, which stays precise far below the sample rate. Gives the low-pass.
static inline vec4 section_run(struct crossover_section *section, struct tuning tuning, vec4 in,
			       vec4 *band) {
	*band = tuning.scale * (section->band + tuning.step * (in - section->low));
	vec4 low = section->low + tuning.step * *band;
	section->band = 2 * *band - section->band;
	section->low = 2 * low - section->low;
	return low;
}

// The halves add up to the first section's all-pass, so the high one is that less the low one.
static inline void split(struct crossover_section sections[2], struct tuning tuning, plane *in,
			 plane *low, plane *high, int frame) {
	struct vec4x4 lows, highs;
	struct vec4x4 frames = vec4_gather((const float *[]){in[0], in[1], in[2], in[3]}, frame);
	for (int i = 0; i < VEC4_LANES; i++) {
		vec4 band, unused;
		vec4 once = section_run(&sections[0], tuning, frames.rows[i], &band);
		lows.rows[i] = section_run(&sections[1], tuning, once, &unused);
		highs.rows[i] = frames.rows[i] - 2 * DAMPING * band - lows.rows[i];
	}
	vec4_scatter((float *[]){low[0], low[1], low[2], low[3]}, frame, lows);
	vec4_scatter((float *[]){high[0], high[1], high[2], high[3]}, frame, highs);
}

void crossover_split(struct crossover *crossover, float frequency, plane in[CROSSOVER_CHANNELS],
		     plane low[CROSSOVER_CHANNELS], plane high[CROSSOVER_CHANNELS]) {
	float step = tanf((float)M_PI * frequency);
	struct tuning tuning = {step, 1 / (1 + step * (step + DAMPING))};
	for (int frame = 0; frame < PLANE_FRAMES; frame += VEC4_LANES) {
		for (unsigned first = 0; first < CROSSOVER_CHANNELS; first += VEC4_LANES) {
			split(crossover->sections[first / VEC4_LANES], tuning, in + first,
			      low + first, high + first, frame);
		}
	}
}
