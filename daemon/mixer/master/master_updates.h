// Holds back changes to the end of the chain until the block that is being mixed has passed it.
#ifndef FFSND_MASTER_UPDATES_H
#define FFSND_MASTER_UPDATES_H

#include "mixer/master/master.h"

struct outlet {
	struct finish *finish;
	struct mix_client *owners[MIX_REVERB_UNITS];
	bool reverb_on[MIX_REVERB_UNITS];

	bool changed, setup_changed;
	struct reverb_params reverbs[MIX_REVERB_UNITS];
	struct speaker_setup setup;
};

void outlet_set_reverb(struct outlet *outlet, unsigned unit, const struct reverb_params *params);
void outlet_set_speakers(struct outlet *outlet, const struct speaker_setup *setup);
// Passes the changes on.
void outlet_commit(struct outlet *outlet);
// With the changes that are held back.
struct reverb_params outlet_reverb(const struct outlet *outlet, unsigned unit);

#endif
