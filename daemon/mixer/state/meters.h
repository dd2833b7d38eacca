// Peak and RMS meters for the speakers, and peak meters for the slots, sent 30 times a second.
#ifndef FFSND_METERS_H
#define FFSND_METERS_H

#include "mixer/master/master.h"
#include "mixer/state/outbox.h"

// The highest level of the recent past.
struct held_peak {
	float level;
	uint64_t until;
};

// What `status` tells of one output.
struct output_meter {
	struct held_peak peak;     // of a routed one, while the meters are on
	struct held_peak overload; // the factor that the limiter took off
	uint64_t limited_frames;
};

struct meters {
	bool on;
	unsigned blocks;
	float energies[SPEAKER_COUNT];
	struct mix_meters levels;
};

void meters_switch(struct meters *meters, bool on);
// Holds it for 100 ms. `frame` is where the block ends.
void held_peak_add(struct held_peak *peak, const float samples[MIX_BLOCK], float gain,
		   uint64_t frame, unsigned rate);
// Holds the deepest reduction for a second.
void output_meter_add_limiter(struct output_meter *meter, float gain, uint64_t frame,
			      unsigned rate);
struct output_report output_meter_read(const struct output_meter *meter, uint64_t frame);
void meters_add_slot(struct meters *meters, unsigned slot, const float samples[MIX_BLOCK],
		     float gain);
// `frame` is where the block ends.
void meters_add_block(struct meters *meters, const struct master_output *block, uint64_t frame,
		      unsigned rate, struct outbox *outbox);
// Sends the partial reading and then a silent one, for a mixer that has gone quiet.
void meters_flush(struct meters *meters, uint64_t frame, struct outbox *outbox);

#endif
