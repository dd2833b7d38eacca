// The MIDI port that a sequence is to be played on.
#ifndef FFSND_PORT_REQUEST_H
#define FFSND_PORT_REQUEST_H

#include <stdbool.h>

#include "protocol/choices.h"

struct midi_out;

struct port_request {
	char name[NAME_BYTES_MAX + 1]; // empty if nobody has named one
	bool is_missing;
	struct midi_out *out; // must outlive the player; NULL if the output is not PipeWire
};

#endif
