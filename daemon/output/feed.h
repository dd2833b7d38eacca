// Keeps a playback stream for one of the mixer's outputs on its chosen sink.
#ifndef FFSND_FEED_H
#define FFSND_FEED_H

#include "output/pipewire_status.h"
#include "output/playback.h"
#include "output/sinks.h"

struct feed {
	struct playback_config config;
	struct playback_counters counters;
	// While this sink is absent, the main output takes the default one and any other has none.
	char chosen[OUTPUT_NAME_MAX];

	struct playback *playback;       // or NULL
	char target[OUTPUT_NAME_MAX];    // the stream's
	char next_sink[OUTPUT_NAME_MAX]; // where the last stream was linked, if its format did not
					 // fit
	int64_t faded_ns;                // when a stream that is leaving can go; else 0
};

// Starts, fades out or replaces the stream. Call it again at `faded_ns`. False if a stream cannot
// be made.
bool feed_update(struct feed *feed, struct pw_core *core, const struct sinks *sinks, bool active);
void feed_drop_stream(struct feed *feed);
// `sinks` is NULL while there is no server.
struct pipewire_status feed_status(const struct feed *feed, const struct sinks *sinks);

#endif
