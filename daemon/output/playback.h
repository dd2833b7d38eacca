// A PipeWire playback stream. Where its format names no channels, it adopts its sink's layout.
#ifndef FFSND_PLAYBACK_H
#define FFSND_PLAYBACK_H

#include <pipewire/pipewire.h>

#include "output/driver.h"
#include "output/positions.h"

// Written on the audio thread; they outlive any one stream.
struct playback_counters {
	_Atomic uint64_t callbacks, xruns;
	atomic_uint quantum; // the graph's, at our rate
};

struct playback_config {
	struct driver *driver;
	unsigned output; // the main one's stream runs the mixer, and any other reads its ring
	unsigned quantum;
	struct positions positions;
};

struct playback;

// Without a `target` the session manager picks the sink. With one, it is asked never to move the
// stream.
struct playback *playback_create(struct pw_core *core, const struct playback_config *config,
				 const char *target, struct playback_counters *counters);
void playback_destroy(struct playback *playback);

void playback_set_active(struct playback *playback, bool active);
// Fades out. From then on the stream plays silence and does not run the mixer.
void playback_leave(struct playback *playback);

// When this turns false the stream has given the mixer back to the control thread.
bool playback_is_streaming(const struct playback *playback);
bool playback_is_lost(const struct playback *playback);
struct wiring playback_wiring(const struct playback *playback);
uint32_t playback_node_id(const struct playback *playback);

// Has a node run in the same cycles as the main output's stream.
void playback_join_group(struct pw_properties *properties);
uint64_t playback_ticks_to_frames(uint64_t ticks, struct spa_fraction tick, unsigned rate);

#endif
