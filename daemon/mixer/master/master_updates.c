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

void master_updates_set_reverb(struct master_updates *master_updates, unsigned unit,
			       const struct reverb_params *params) {
	merge(&master_updates->reverbs[unit], params);
	if (params->named & REVERB_PRESET) {
		master_updates->reverb_on[unit] = params->preset != 0;
	}
	master_updates->changed = true;
}

void master_updates_set_speakers(struct master_updates *master_updates,
				 const struct speaker_setup *setup) {
	master_updates->setup = *setup;
	master_updates->changed = master_updates->setup_changed = true;
}

void master_updates_commit(struct master_updates *master_updates) {
	if (!master_updates->changed) {
		return;
	}
	for (unsigned unit = 0; unit < MIX_REVERB_UNITS; unit++) {
		struct reverb_params *params = &master_updates->reverbs[unit];
		if (params->named || params->clear) {
			master_set_reverb(master_updates->master, unit, params);
			*params = (struct reverb_params){0};
		}
	}
	if (master_updates->setup_changed) {
		master_set_speakers(master_updates->master, &master_updates->setup);
	}
	master_updates->changed = master_updates->setup_changed = false;
}

struct reverb_params master_updates_reverb(const struct master_updates *master_updates,
					   unsigned unit) {
	struct reverb_params params = master_reverb(master_updates->master, unit);
	merge(&params, &master_updates->reverbs[unit]);
	return params;
}
