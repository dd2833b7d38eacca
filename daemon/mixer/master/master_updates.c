#include "mixer/master/master_updates.h"

static void merge(struct reverb_params *params, const struct reverb_params *changes) {
	if (changes->named & REVERB_PRESET) {
		params->preset = changes->preset;
		params->named &= ~REVERB_DECAY;
	}
	params->gain = changes->named & REVERB_GAIN ? changes->gain : params->gain;
	params->delay = changes->named & REVERB_DELAY ? changes->delay : params->delay;
	params->feedback = changes->named & REVERB_FEEDBACK ? changes->feedback : params->feedback;
	params->decay_ms = changes->named & REVERB_DECAY ? changes->decay_ms : params->decay_ms;
	params->clear |= changes->clear;
	params->named |= changes->named;
}

void outlet_set_reverb(struct outlet *outlet, unsigned unit, const struct reverb_params *params) {
	merge(&outlet->reverbs[unit], params);
	if (params->named & REVERB_PRESET) {
		outlet->reverb_on[unit] = params->preset != 0;
	}
	outlet->changed = true;
}

void outlet_set_speakers(struct outlet *outlet, const struct speaker_setup *setup) {
	outlet->setup = *setup;
	outlet->changed = outlet->setup_changed = true;
}

void outlet_commit(struct outlet *outlet) {
	if (!outlet->changed) {
		return;
	}
	for (unsigned unit = 0; unit < MIX_REVERB_UNITS; unit++) {
		struct reverb_params *params = &outlet->reverbs[unit];
		if (params->named || params->clear) {
			finish_set_reverb(outlet->finish, unit, params);
			*params = (struct reverb_params){0};
		}
	}
	if (outlet->setup_changed) {
		finish_set_speakers(outlet->finish, &outlet->setup);
	}
	outlet->changed = outlet->setup_changed = false;
}

struct reverb_params outlet_reverb(const struct outlet *outlet, unsigned unit) {
	struct reverb_params params = finish_reverb(outlet->finish, unit);
	merge(&params, &outlet->reverbs[unit]);
	return params;
}
