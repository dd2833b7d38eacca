// The options that an output is created with.
#ifndef FFSND_OUTPUT_CONFIG_H
#define FFSND_OUTPUT_CONFIG_H

#include <stdbool.h>
#include <stdint.h>

#include "base/speakers.h"

enum output_kind {
	OUTPUT_PIPEWIRE,
	OUTPUT_NONE,
	OUTPUT_FILE,
};

struct output_config {
	enum output_kind kind;
	const char *path;     // of the WAV file
	uint64_t skip_frames; // the clock's first frames, which the file leaves out
	speaker_set speakers; // of the file, or of `none`
	const char *device;   // a sink's name, or "default"
	bool manual_clock;
	unsigned rate, quantum;

	// Something in output_status() other than its counters has changed. New speakers are
	// announced before the first frame is pulled for them.
	void (*changed)(void *context);
	void *context;
};

#endif
