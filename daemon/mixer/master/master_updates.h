// Holds back changes to the end of the chain until the block that is being mixed has passed it.
#ifndef FFSND_MASTER_UPDATES_H
#define FFSND_MASTER_UPDATES_H

#include "mixer/master/master.h"

struct master_updates {
	struct master *master;
	struct mix_client *owners[MIX_REVERB_UNITS];
	bool reverb_on[MIX_REVERB_UNITS];

	bool changed, setup_changed;
	struct reverb_params reverbs[MIX_REVERB_UNITS];
	struct speaker_setup setup;
};

void master_updates_set_reverb(struct master_updates *master_updates, unsigned unit,
			       const struct reverb_params *params);
void master_updates_set_speakers(struct master_updates *master_updates,
				 const struct speaker_setup *setup);
// Passes the changes on.
void master_updates_commit(struct master_updates *master_updates);
// With the changes that are held back.
struct reverb_params master_updates_reverb(const struct master_updates *master_updates,
					   unsigned unit);

#endif
