// Peak and RMS meters for the speakers, and peak meters for the slots, sent 30 times a second.
#ifndef FFSND_METERS_H
#define FFSND_METERS_H

#include "mixer/master/master.h"
#include "mixer/state/outbox.h"

struct meters {
	bool on;
	unsigned blocks;
	float energies[SPEAKER_COUNT];
	struct mix_meters levels;
};

void meters_switch(struct meters *meters, bool on);
void meters_add_slot(struct meters *meters, unsigned slot, const float samples[MIX_BLOCK],
		     float gain);
// `frame` is where the block ends.
void meters_add_block(struct meters *meters, const struct master_output *block, uint64_t frame,
		      unsigned rate, struct outbox *outbox);
// Sends the partial reading and then a silent one, for a mixer that has gone quiet.
void meters_flush(struct meters *meters, uint64_t frame, struct outbox *outbox);

#endif
