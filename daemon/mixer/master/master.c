#include "mixer/master/master.h"

#include <stdlib.h>

#include "mixer/effects/reverb.h"
#include "mixer/master/calibration.h"
#include "mixer/master/limiter.h"
#include "mixer/spatial/fold.h"

struct master {
	struct limiter limiter;
	struct calibration calibration;
	struct effect *reverbs[MIX_REVERB_UNITS];
	unsigned ringing;            // a bit for each reverb unit that has a tail
	speaker_set reverb_speakers; // those that the returns may use

	// Changes that wait for master_commit().
	bool changed, setup_changed;
	struct reverb_params pending_reverbs[MIX_REVERB_UNITS];
	struct speaker_setup pending_setup;
};

struct master *master_create(unsigned rate, const struct speaker_setup *setup) {
	struct master *master = aligned_alloc(alignof(struct master), sizeof(*master));
	if (!master) {
		return NULL;
	}
	memset(master, 0, sizeof(*master));
	limiter_init(&master->limiter, rate);
	bool ready = calibration_init(&master->calibration, rate);
	for (unsigned unit = 0; unit < MIX_REVERB_UNITS; unit++) {
		master->reverbs[unit] = effect_create(EFFECT_REVERB, rate);
		ready = ready && master->reverbs[unit];
	}
	if (!ready) {
		master_destroy(master);
		return NULL;
	}
	master_set_speakers(master, setup);
	master_commit(master);
	return master;
}

void master_destroy(struct master *master) {
	if (!master) {
		return;
	}
	for (unsigned unit = 0; unit < MIX_REVERB_UNITS; unit++) {
		effect_destroy(master->reverbs[unit]);
	}
	calibration_release(&master->calibration);
	free(master);
}

void master_prefault_delays(struct master *master) {
	calibration_prefault(&master->calibration);
}

void master_prefault_reverb(struct master *master, unsigned unit) {
	effect_prefault(master->reverbs[unit]);
}

void master_set_speakers(struct master *master, const struct speaker_setup *setup) {
	master->pending_setup = *setup;
	master->changed = master->setup_changed = true;
}

static void merge(struct reverb_params *params, const struct reverb_params *changes) {
	if (changes->named & REVERB_PRESET) {
		params->named &= ~REVERB_ENVIRONMENT;
	}
	params_merge(params, changes);
	params->clear |= changes->clear;
}

void master_set_reverb(struct master *master, unsigned unit, const struct reverb_params *params) {
	merge(&master->pending_reverbs[unit], params);
	master->changed = true;
}

struct reverb_params master_reverb(const struct master *master, unsigned unit) {
	struct reverb_params params = reverb_settings(master->reverbs[unit]);
	merge(&params, &master->pending_reverbs[unit]);
	return params;
}

void master_commit(struct master *master) {
	if (!master->changed) {
		return;
	}
	for (unsigned unit = 0; unit < MIX_REVERB_UNITS; unit++) {
		struct reverb_params *params = &master->pending_reverbs[unit];
		if (params->named || params->clear) {
			effect_set(master->reverbs[unit], &(union effect_params){.reverb = *params},
				   &(struct change){0});
			*params = (struct reverb_params){0};
		}
	}
	if (master->setup_changed) {
		struct speaker_setup *setup = &master->pending_setup;
		fold_match_surrounds(setup);
		calibration_set(&master->calibration, setup);
		master->reverb_speakers = layout_speakers(setup->layout) & ~setup->disabled &
					  ~SPEAKER_BIT(SPEAKER_LFE);
	}
	master->changed = master->setup_changed = false;
}

static void add_returns(struct master *master, const struct master_input *input,
			struct planes *out) {
	struct planes returns;
	returns.used = 0;
	for (unsigned unit = 0; unit < MIX_REVERB_UNITS; unit++) {
		if (input->send_used[unit] || master->ringing >> unit & 1) {
			struct effect_input sends = {
				.planes = input->sends[unit],
				.used = input->send_used[unit] ? FRONT_PLANES : 0,
				.speakers = master->reverb_speakers,
				.return_gain = input->return_gain,
			};
			effect_process(master->reverbs[unit], &sends, &returns);
			master->ringing &= ~(1U << unit);
			master->ringing |= (unsigned)effect_has_tail(master->reverbs[unit]) << unit;
		}
	}
	calibration_fold(&master->calibration, (const plane *)returns.of, returns.used, out);
}

const struct master_output *master_block(struct master *master, const struct master_input *input) {
	if (master_is_quiet(master)) {
		calibration_settle(&master->calibration);
	}
	struct planes *mix = limiter_input(&master->limiter);
	calibration_begin(&master->calibration);
	calibration_fold(&master->calibration, input->dry, input->dry_used, mix);
	add_returns(master, input, mix);
	calibration_end(&master->calibration, mix);
	return (const struct master_output *)limiter_run(&master->limiter)->of;
}

bool master_is_quiet(const struct master *master) {
	return limiter_is_quiet(&master->limiter) && calibration_is_quiet(&master->calibration) &&
	       !master->ringing;
}
