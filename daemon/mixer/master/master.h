// The master section: reverb units, downmix onto the device, speaker calibration and limiter.
//
// It works a block at a time and knows nothing of the clock. Changes begin with the first block
// after master_commit(), and none of them clicks. Only what is marked for the control thread,
// master_create() and master_destroy() allocate or free.
#ifndef FFSND_MASTER_H
#define FFSND_MASTER_H

#include <stdalign.h>

#include "common/list.h"
#include "mixer/values/planes.h"

struct effect;
struct master;

// The reverb units of one partition, and a block of what is sent to them.
struct reverb_units {
	alignas(64) float sends[MIX_REVERB_UNITS][2][MIX_BLOCK]; // left and right
	struct list link;                                        // in the master's
	struct effect *effects[MIX_REVERB_UNITS];
	unsigned ringing;                               // a bit for each unit that has a tail
	bool front_only;                                // for headphones, whatever the layout is
	struct reverb_params pending[MIX_REVERB_UNITS]; // until master_commit()
};

// One block of the mix. Planes that are not marked are taken as silent, and are never read.
struct master_input {
	// Any speakers, since two layouts sound together while one crossfades to the other. The
	// master adds the reverbs' returns to it.
	struct planes mix;
	bool send_used[MIX_REVERB_UNITS]; // in any partition
	// The operator's master volume, 0 when muted. It is already in the mix, but not in
	// the sends: it scales the returns, so that it also reaches tails. Steps are smoothed.
	float return_gain;
};

struct master_output {
	alignas(64) float planes[SPEAKER_COUNT][MIX_BLOCK]; // silent outside the device
};

struct master *master_create(unsigned rate, const struct speaker_setup *setup);
void master_destroy(struct master *master);

// For the control thread. `units` starts as zeros, and must be released even after a failure.
bool reverb_units_init(struct reverb_units *units, unsigned rate);
void reverb_units_release(struct reverb_units *units);
// The master runs them, and clears their sends after each block, until their link is removed.
void master_add_reverbs(struct master *master, struct reverb_units *units);

// The speakers' delay memory is not resident until this is called. It is for the control thread,
// and may run beside the others.
void master_prefault_delays(struct master *master);

// Takes everything but `hrtf` and `upmix`, which are the mixer's, as is panning.
void master_set_speakers(struct master *master, const struct speaker_setup *setup);

// Any number of changes may precede a block. After `clear`, what was ringing fades within 5 ms,
// and that block's sends go into an empty reverb.
void master_set_reverb(struct master *master, struct reverb_units *units, unsigned unit,
		       const struct reverb_params *params);
// Every field but `clear` holds its value, including changes that are not committed yet.
struct reverb_params master_reverb(const struct reverb_units *units, unsigned unit);
// The two setters only record a change, since the block that is being mixed must not hear it.
// This applies what they have recorded.
void master_commit(struct master *master);

// Takes a block and gives the one before it, since the limiter looks MIX_BLOCK frames ahead.
// The result is valid until the next call. No sample of it is above 1.0 or not finite.
const struct master_output *master_block(struct master *master, struct master_input *input);

// What the limiter let through at the end of the last block; 1 while it is not at work.
float master_limiter_gain(const struct master *master);

// True when every tail has fallen below -120 dBFS and been zeroed, and the limiter holds silence.
// An input with nothing marked then gives silence and changes nothing, so it may be skipped.
// Settings changed meanwhile take effect at once, without a crossfade.
bool master_is_quiet(const struct master *master);

#endif
