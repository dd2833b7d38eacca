// Maps PipeWire's channel positions to ffsnd's speakers.
#ifndef FFSND_POSITIONS_H
#define FFSND_POSITIONS_H

#include <spa/pod/pod.h>

#include "base/speakers.h"

// The channels that a stream's format names. With a count of 0 it names none.
struct positions {
	unsigned count;
	uint32_t labels[DEVICE_CHANNELS_MAX]; // enum spa_audio_channel
};

// What a stream must name to reach every channel of a sink with this format. WirePlumber gives a
// stream the sink's channels, unless one of those is AUX or unknown; then it leaves it in stereo.
struct positions positions_to_name(const struct spa_pod *format);

// Reads a raw audio format. A device that labels no channel as a speaker, as in the Pro Audio
// profile, is taken to be in WAVE order. Any other format has no channels.
struct wiring positions_from_format(const struct spa_pod *format);

#endif
