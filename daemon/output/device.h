// Describes a device that an output can play on: a PipeWire sink, a file, or "none".
#ifndef FFSND_OUTPUT_DEVICE_H
#define FFSND_OUTPUT_DEVICE_H

#include <stdbool.h>
#include <stdio.h>
#include <string.h>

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

// A PipeWire port that receives MIDI.
struct midi_port {
	char name[OUTPUT_NAME_MAX], description[OUTPUT_NAME_MAX];
	uint32_t id, node_id;
};

// Cuts between characters, so that the text stays valid UTF-8.
static inline void output_name_copy(char name[OUTPUT_NAME_MAX], const char *text) {
	size_t length = strnlen(text, OUTPUT_NAME_MAX - 1);
	while (length && (text[length] & 0xc0) == 0x80) {
		length--;
	}
	snprintf(name, OUTPUT_NAME_MAX, "%.*s", (int)length, text);
}

#endif
