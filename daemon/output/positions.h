// Maps PipeWire's channel positions to ffsnd's speakers.
#ifndef FFSND_POSITIONS_H
#define FFSND_POSITIONS_H

#include <spa/pod/pod.h>

#include "base/speakers.h"

struct positions {
	speaker_set speakers;
	uint8_t channels[SPEAKER_COUNT]; // the channel index of each of `speakers`
};

// Reads a raw audio format. A device that labels no channel as a speaker, as in the Pro Audio
// profile, is taken for mono or stereo.
struct positions positions_from_format(const struct spa_pod *format);

#endif
