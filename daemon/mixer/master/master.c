#include "mixer/master/master.h"

#include <stdlib.h>

#include "mixer/effects/reverb.h"
#include "mixer/master/calibration.h"
#include "mixer/master/limiter.h"
#include "mixer/spatial/fold.h"

#define units_of(pointer) CONTAINER_OF(pointer, struct reverb_units, link)

struct master {
	struct limiter limiter;
	struct calibration calibration;
	struct list reverbs; // of each partition
	bool is_ringing;
	speaker_set reverb_speakers; // those that the returns may use

	// Changes that wait for master_commit().
	bool changed, setup_changed;
	struct speaker_setup pending_setup;
};

struct master *master_create(unsigned rate, const struct speaker_setup *setup) {
	struct master *master = aligned_alloc(alignof(struct master), sizeof(*master));
	if (!master) {
		return NULL;
	}
	memset(master, 0, sizeof(*master));
	limiter_init(&master->limiter, rate);
	list_init(&master->reverbs);
	if (!calibration_init(&master->calibration, rate)) {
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
	calibration_release(&master->calibration);
	free(master);
}

void master_prefault_delays(struct master *master) {
	calibration_prefault(&master->calibration);
}

bool reverb_units_init(struct reverb_units *units, unsigned rate) {
	list_init(&units->link);
	for (unsigned unit = 0; unit < MIX_REVERB_UNITS; unit++) {
		if (!(units->effects[unit] = effect_create(EFFECT_REVERB, rate))) {
			return false;
		}
	}
	return true;
}

void reverb_units_release(struct reverb_units *units) {
	for (unsigned unit = 0; unit < MIX_REVERB_UNITS; unit++) {
		effect_destroy(units->effects[unit]);
	}
}

void master_add_reverbs(struct master *master, struct reverb_units *units) {
	list_append(&master->reverbs, &units->link);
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

void master_set_reverb(struct master *master, struct reverb_units *units, unsigned unit,
		       const struct reverb_params *params) {
	merge(&units->pending[unit], params);
	master->changed = true;
}

struct reverb_params master_reverb(const struct reverb_units *units, unsigned unit) {
	struct reverb_params params = reverb_settings(units->effects[unit]);
	merge(&params, &units->pending[unit]);
	return params;
}

static void commit_reverbs(struct reverb_units *units) {
	for (unsigned unit = 0; unit < MIX_REVERB_UNITS; unit++) {
		struct reverb_params *params = &units->pending[unit];
		if (params->named || params->clear) {
			effect_set(units->effects[unit], &(union effect_params){.reverb = *params},
				   &(struct change){0});
			*params = (struct reverb_params){0};
		}
	}
}

void master_commit(struct master *master) {
	if (!master->changed) {
		return;
	}
	list_for_each(link, &master->reverbs) {
		commit_reverbs(units_of(link));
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

static void run_reverbs(const struct master *master, struct reverb_units *units,
			struct master_input *input) {
	for (unsigned unit = 0; unit < MIX_REVERB_UNITS; unit++) {
		if (input->send_used[unit] || units->ringing >> unit & 1) {
			struct effect_input sends = {
				.planes = (const plane *)units->sends[unit],
				.used = input->send_used[unit] ? FRONT_PLANES : 0,
				.speakers =
					units->front_only ? FRONT_PLANES : master->reverb_speakers,
				.return_gain = input->return_gain,
			};
			effect_process(units->effects[unit], &sends, &input->mix);
			plane_clear(units->sends[unit][0]);
			plane_clear(units->sends[unit][1]);
			units->ringing &= ~(1U << unit);
			units->ringing |= (unsigned)effect_has_tail(units->effects[unit]) << unit;
		}
	}
}

const struct master_output *master_block(struct master *master, struct master_input *input) {
	if (master_is_quiet(master)) {
		calibration_settle(&master->calibration);
	}
	master->is_ringing = false;
	list_for_each(link, &master->reverbs) {
		run_reverbs(master, units_of(link), input);
		master->is_ringing |= units_of(link)->ringing != 0;
	}
	struct planes *out = limiter_input(&master->limiter);
	calibration_run(&master->calibration, &input->mix, out);
	return (const struct master_output *)limiter_run(&master->limiter)->of;
}

float master_limiter_gain(const struct master *master) {
	return master->limiter.gain;
}

bool master_is_quiet(const struct master *master) {
	return limiter_is_quiet(&master->limiter) && calibration_is_quiet(&master->calibration) &&
	       !master->is_ringing;
}
