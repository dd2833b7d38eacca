// The filter effect: a low-pass and a high-pass in series, each a second-order Butterworth, on
// every plane. A ramp moves a cutoff evenly in octaves. A section that is off changes no sample.
#include "dsp/svf.h"
#include "mixer/effects/effect.h"

#define CUTOFF_MIN_HZ 10.0F
#define CUTOFF_MAX 0.49F // of the rate

struct section {
	bool is_highpass;
	struct ramp octaves; // log2 of the cutoff in Hz
	struct ramp wet;     // crossfades from the section's input, at 0, to its output
	// Both values where the last block ended. A set inside a block replaces the ramps, which
	// then no longer tell.
	float last_octaves, last_wet;
	plane_set ringing; // the states that are not zero
	struct svf_state states[PLANE_COUNT];
};

struct filter {
	float rate;
	bool had_input; // in the last block
	struct section lowpass, highpass;
};

static size_t filter_size(unsigned rate) {
	(void)rate;
	return sizeof(struct filter);
}

static void filter_init(void *state, unsigned rate) {
	struct filter *filter = state;
	filter->rate = (float)rate;
	filter->highpass.is_highpass = true;
}

static bool filter_has_tail(const void *state) {
	const struct filter *filter = state;
	return filter->had_input || filter->lowpass.ringing || filter->highpass.ringing;
}

static float octaves_of(const struct filter *filter, float hz) {
	return log2f(fminf(fmaxf(hz, CUTOFF_MIN_HZ), CUTOFF_MAX * filter->rate));
}

// A ramp from or to "off" sweeps from or to the cutoff at which the section does least.
static void set_cutoff(const struct filter *filter, struct section *section, float hz,
		       const struct change *change) {
	uint64_t start = change->start, fade = filter_has_tail(filter) ? change->smoothing : 0;
	float open = octaves_of(filter, section->is_highpass ? 0 : filter->rate);
	float goal = hz > 0 ? octaves_of(filter, hz) : open;
	float wet = ramp_at(&section->wet, start);
	if (wet == 0) {
		section->octaves = ramp_steady(change->frames ? open : goal);
	}
	if (hz > 0 || change->frames) {
		ramp_to(&section->octaves, goal, start, change->frames ? change->frames : fade);
	}
	if (hz > 0 || !change->frames) {
		ramp_to(&section->wet, hz > 0 ? 1 : 0, start, fade);
	} else {
		uint64_t end = start + change->frames;
		section->wet = (struct ramp){end, end + change->smoothing, wet, 0};
	}
}

static void filter_set(void *state, const union effect_params *params,
		       const struct change *change) {
	struct filter *filter = state;
	if (params->filter.named & FILTER_LOWPASS) {
		set_cutoff(filter, &filter->lowpass, params->filter.lowpass_hz, change);
	}
	if (params->filter.named & FILTER_HIGHPASS) {
		set_cutoff(filter, &filter->highpass, params->filter.highpass_hz, change);
	}
}

static float tuning_of(const struct filter *filter, float octaves) {
	return tanf((float)M_PI * exp2f(octaves) / filter->rate);
}

static void run_plane(struct section *section, unsigned index, const struct svf_sweep *sweep,
		      float wet, float *samples) {
	struct svf_state state = section->states[index];
	plane filtered;
	for (unsigned i = 0; i < MIX_BLOCK; i++) {
		struct svf_output output = svf_step(&state, sweep, i, samples[i]);
		filtered[i] = section->is_highpass ? output.high : output.low;
	}
	plane_scale(samples, 1 - section->last_wet, 1 - wet);
	plane_add_ramped(samples, filtered, section->last_wet, wet);

	bool rings = wet > 0 && fabsf(state.band) + fabsf(state.low) > PLANE_SILENCE / 2;
	section->states[index] = rings ? state : (struct svf_state){0};
	section->ringing = (section->ringing & ~PLANE_BIT(index)) | (rings ? PLANE_BIT(index) : 0);
}

// After silence, during which blocks were not processed.
static void skip_to(struct section *section, uint64_t frame) {
	section->last_wet = ramp_at(&section->wet, frame);
	section->last_octaves = ramp_at(&section->octaves, frame);
}

static void run_section(const struct filter *filter, struct section *section, uint64_t frame,
			struct planes *audio) {
	if (section->last_wet == 0) {
		section->last_octaves = ramp_at(&section->octaves, frame);
	}
	float wet = ramp_at(&section->wet, frame + MIX_BLOCK);
	float octaves = ramp_at(&section->octaves, frame + MIX_BLOCK);
	if (wet > 0 || section->last_wet > 0) {
		struct svf_sweep sweep;
		svf_sweep(&sweep, tuning_of(filter, section->last_octaves),
			  tuning_of(filter, octaves));
		for_each_bit(index, audio->used | section->ringing) {
			run_plane(section, index, &sweep, wet, planes_use(audio, index));
		}
	}
	section->last_wet = wet;
	section->last_octaves = octaves;
}

static void filter_process(void *state, const struct effect_input *input, struct planes *out) {
	struct filter *filter = state;
	struct planes audio;
	audio.used = 0;
	for_each_bit(index, input->used) {
		planes_add(&audio, index, input->planes[index], 1, 1);
	}
	if (!filter_has_tail(filter)) {
		skip_to(&filter->lowpass, input->frame);
		skip_to(&filter->highpass, input->frame);
	}
	run_section(filter, &filter->lowpass, input->frame, &audio);
	run_section(filter, &filter->highpass, input->frame, &audio);
	for_each_bit(index, audio.used) {
		planes_add(out, index, audio.of[index], 1, 1);
	}
	filter->had_input = input->used;
}

const struct effect_type filter_effect = {
	filter_size, filter_init, filter_set, filter_process, filter_has_tail,
};
