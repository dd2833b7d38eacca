// What the name of a PipeWire sink tells about it.
#ifndef FFSND_SINK_NAME_H
#define FFSND_SINK_NAME_H

#include <stdbool.h>
#include <string.h>

// The sink that PipeWire's PulseAudio server makes up when there is no sound card.
#define SINK_NAME_DUMMY "auto_null"

// A card's sink is alsa_output.CARD.PROFILE, so a change of profile replaces it with another.
static inline bool sink_names_share_card(const char *name, const char *other) {
	const char *profile = strrchr(name, '.');
	return strncmp(name, "alsa_output.", strlen("alsa_output.")) == 0 &&
	       profile != strchr(name, '.') &&
	       strncmp(name, other, (size_t)(profile - name) + 1) == 0;
}

#endif
