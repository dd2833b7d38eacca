#include "mixer/master/master.h"

#include <stdlib.h>

#include "mixer/effects/reverb.h"
#include "mixer/master/calibration.h"
#include "mixer/master/limiter.h"
#include "mixer/spatial/fold.h"

struct finish {
	struct limiter limiter;
	struct rig rig;
	struct reverb reverbs[MIX_REVERB_UNITS];
	speaker_set reverberant;
};

struct finish *finish_create(unsigned rate, const struct speaker_setup *setup) {
	struct finish *finish = aligned_alloc(alignof(struct finish), sizeof(*finish));
	if (!finish) {
		return NULL;
	}
	limiter_init(&finish->limiter, rate);
	bool ready = rig_init(&finish->rig, rate);
	for (unsigned unit = 0; unit < MIX_REVERB_UNITS; unit++) {
		ready = reverb_init(&finish->reverbs[unit], rate) && ready;
	}
	if (!ready) {
		finish_destroy(finish);
		return NULL;
	}
	finish_set_speakers(finish, setup);
	return finish;
}

void finish_destroy(struct finish *finish) {
	if (!finish) {
		return;
	}
	for (unsigned unit = 0; unit < MIX_REVERB_UNITS; unit++) {
		reverb_release(&finish->reverbs[unit]);
	}
	rig_release(&finish->rig);
	free(finish);
}

void finish_set_speakers(struct finish *finish, const struct speaker_setup *setup) {
	struct speaker_setup own = *setup;
	fold_match_surrounds(&own);
	rig_set(&finish->rig, &own);
	finish->reverberant =
		layout_speakers(own.layout) & ~own.disabled & ~SPEAKER_BIT(SPEAKER_LFE);
}

void finish_set_reverb(struct finish *finish, unsigned unit, const struct reverb_params *params) {
	reverb_set(&finish->reverbs[unit], params);
}

struct reverb_params finish_reverb(const struct finish *finish, unsigned unit) {
	return finish->reverbs[unit].params;
}

bool finish_wants_send(const struct finish *finish, unsigned unit) {
	return reverb_wants_send(&finish->reverbs[unit]);
}

static void add_returns(struct finish *finish, const struct finish_input *input,
			struct planes *out) {
	struct planes returns;
	returns.used = 0;
	for (unsigned unit = 0; unit < MIX_REVERB_UNITS; unit++) {
		if (input->send_used[unit] || !reverb_is_quiet(&finish->reverbs[unit])) {
			struct reverb_feed feed = {
				.sends = input->send_used[unit] ? input->sends[unit] : NULL,
				.speakers = finish->reverberant,
				.volume = input->return_gain,
			};
			reverb_run(&finish->reverbs[unit], &feed, &returns);
		}
	}
	rig_fold(&finish->rig, (const plane *)returns.of, returns.used, out);
}

const struct finish_output *finish_block(struct finish *finish, const struct finish_input *input) {
	if (finish_is_quiet(finish)) {
		rig_settle(&finish->rig);
	}
	struct planes *mix = limiter_input(&finish->limiter);
	rig_begin(&finish->rig);
	rig_fold(&finish->rig, input->dry, input->dry_used, mix);
	add_returns(finish, input, mix);
	rig_end(&finish->rig, mix);
	return (const struct finish_output *)limiter_run(&finish->limiter)->of;
}

bool finish_is_quiet(const struct finish *finish) {
	bool quiet = limiter_is_quiet(&finish->limiter) && rig_is_quiet(&finish->rig);
	for (unsigned unit = 0; unit < MIX_REVERB_UNITS; unit++) {
		quiet = quiet && reverb_is_quiet(&finish->reverbs[unit]);
	}
	return quiet;
}
