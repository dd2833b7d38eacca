// Describes a device that an output can play on: a PipeWire sink, a file, or "none".
#ifndef FFSND_OUTPUT_DEVICE_H
#define FFSND_OUTPUT_DEVICE_H

#include <stdbool.h>

#include "base/speakers.h"

#define OUTPUT_NAME_MAX 256
#define OUTPUT_DEFAULT_DEVICE "default"

struct output_device {
	char name[OUTPUT_NAME_MAX], description[OUTPUT_NAME_MAX];
	struct wiring wiring;
	speaker_set speakers; // those of the wiring
	bool headphones, is_default;
};

static inline void output_device_wire(struct output_device *device, struct wiring wiring) {
	device->wiring = wiring;
	device->speakers = wiring_speakers(&wiring);
}

#endif
