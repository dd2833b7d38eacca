#include "mixer/effects/filter.h"

#include <assert.h>

#include "base/audio.h"

#define CUTOFF_MIN_HZ 10.0F
#define CUTOFF_MAX 0.49F // of the rate

static_assert(CHANNELS_MAX <= PLANE_COUNT, "a filter has a state for each channel of a sound");

static void tune(struct filter_section *section, float octaves, unsigned rate) {
	section->octaves = octaves;
	section->tuning = tanf((float)M_PI * exp2f(octaves) / (float)rate);
}

// A section comes on and goes off by a crossfade, during which its tuning holds.
static void set_goal(struct filter_section *section, float hz, unsigned rate, unsigned blocks) {
	if (hz == section->hz) {
		return;
	}
	section->hz = hz;
	section->blocks_left = blocks;
	section->goal_octaves =
		hz > 0 ? log2f(fminf(fmaxf(hz, CUTOFF_MIN_HZ), CUTOFF_MAX * (float)rate))
		       : section->octaves;
	if (section->wet == 0) {
		tune(section, section->goal_octaves, rate);
	}
}

void filter_glide(struct filter *filter, struct cutoffs cutoffs, unsigned rate, unsigned blocks) {
	for (enum filter_pass pass = 0; pass < FILTER_PASSES; pass++) {
		set_goal(&filter->sections[pass], cutoffs.hz[pass], rate, blocks);
	}
}

void filter_start(struct filter *filter, struct cutoffs cutoffs, unsigned rate) {
	filter_reset(filter);
	filter_glide(filter, cutoffs, rate, 0);
	for (enum filter_pass pass = 0; pass < FILTER_PASSES; pass++) {
		filter->sections[pass].wet = cutoffs.hz[pass] > 0 ? 1 : 0;
	}
}

// Moves the section to where the next block ends.
static void advance(struct filter_section *section, unsigned rate) {
	if (section->blocks_left) {
		float left = 1 - 1 / (float)section->blocks_left--;
		float wet = section->hz > 0 ? 1 : 0, octaves = section->goal_octaves;
		section->wet = wet + (section->wet - wet) * left;
		tune(section, octaves + (section->octaves - octaves) * left, rate);
	}
}

static void run_section(struct filter *filter, enum filter_pass pass, unsigned rate, plane *planes,
			plane_set channels) {
	struct filter_section *section = &filter->sections[pass], before = *section;
	advance(section, rate);
	if (before.wet == 0 && section->wet == 0) {
		return;
	}
	struct svf_sweep sweep;
	svf_sweep(&sweep, before.tuning, section->tuning);
	section->ringing = 0;
	for_each_bit(channel, channels) {
		float *samples = planes[channel];
		struct svf_state state = before.ringing & PLANE_BIT(channel)
						 ? filter->states[pass][channel]
						 : (struct svf_state){0};
		plane filtered;
		for (unsigned i = 0; i < MIX_BLOCK; i++) {
			struct svf_output output = svf_step(&state, &sweep, i, samples[i]);
			filtered[i] = pass == HIGHPASS ? output.high : output.low;
		}
		plane_scale(samples, 1 - before.wet, 1 - section->wet);
		plane_add_ramped(samples, filtered, before.wet, section->wet);
		filter->states[pass][channel] = state;
		if (section->wet > 0 && fabsf(state.band) + fabsf(state.low) > PLANE_SILENCE / 2) {
			section->ringing |= PLANE_BIT(channel);
		}
	}
}

void filter_run(struct filter *filter, unsigned rate, plane *planes, plane_set channels) {
	run_section(filter, LOWPASS, rate, planes, channels);
	run_section(filter, HIGHPASS, rate, planes, channels);
}
