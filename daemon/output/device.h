// Describes a device that an output can play on: a PipeWire sink, a file, or "none".
#ifndef FFSND_OUTPUT_DEVICE_H
#define FFSND_OUTPUT_DEVICE_H

#include <stdbool.h>

#include "base/speakers.h"

#define OUTPUT_NAME_MAX 256
#define OUTPUT_DEFAULT_DEVICE "default"

struct output_device {
	char name[OUTPUT_NAME_MAX], description[OUTPUT_NAME_MAX];
	speaker_set speakers;
	bool headphones, is_default;
};

#endif
