// What a mixer is created with.
#ifndef FFSND_STATE_CONFIG_H
#define FFSND_STATE_CONFIG_H

#include "mixer/values/params.h"

#define MIX_NEVER UINT64_MAX // a frame that the clock never reaches

struct mixer_config {
	unsigned rate, slots;
	struct speaker_setup setup;
	// Called by the driver, at most once in each of its calls, when there is something urgent
	// to collect. It must be safe on the audio thread.
	void (*wake)(void *context);
	void *context;
};

#endif
