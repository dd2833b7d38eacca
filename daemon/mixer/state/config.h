// What a mixer is created with.
#ifndef FFSND_STATE_CONFIG_H
#define FFSND_STATE_CONFIG_H

#include "mixer/values/params.h"

#define MIX_NEVER UINT64_MAX // a frame that the clock never reaches

// Hears each block of each output that is in use. `frame` is the block's first. Blocks are left out
// only while the mixer is quiet.
typedef void mix_tap(void *context, unsigned output, uint64_t frame,
		     const float planes[SPEAKER_COUNT][MIX_BLOCK]);

struct mixer_config {
	unsigned rate, slots;
	struct speaker_setup setup;
	// Called by the driver, at most once in each of its calls, when there is something urgent
	// to collect. It must be safe on the audio thread.
	void (*wake)(void *context);
	void *context;
};

#endif
