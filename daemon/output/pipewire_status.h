// The state of one output's stream.
#ifndef FFSND_PIPEWIRE_STATUS_H
#define FFSND_PIPEWIRE_STATUS_H

#include "output/device.h"

enum pipewire_state {
	PIPEWIRE_NO_SERVER,
	PIPEWIRE_NO_SINK,
	PIPEWIRE_PAUSED,
	PIPEWIRE_STREAMING, // it mixes once HOLDER_STREAM is appointed
};

struct pipewire_status {
	enum pipewire_state state;
	struct output_device device; // where the stream plays, or would
	uint64_t callbacks, xruns;
	unsigned quantum;
	bool is_diverted; // it names a sink, and is linked to another
};

#endif
