// A ring of frames that one thread fills and the mixer plays: a music stem or a live stream.
// Positions count frames since the feed was made.
#ifndef FFSND_FEED_H
#define FFSND_FEED_H

#include <stddef.h>

#include "base/audio.h"

struct feed;

// `frames` is how far the writer may run ahead of feed_consumed().
size_t feed_size(unsigned channels, size_t frames);
struct feed *feed_create(unsigned rate, const struct channel_map *channels, size_t frames);
void feed_destroy(struct feed *feed);

// The writer's side. The mixer hears stored frames only once they are published.
size_t feed_space(const struct feed *feed);
void feed_store(struct feed *feed, const float *interleaved, size_t frames);
uint64_t feed_stored(const struct feed *feed);
// With `ended`, nothing follows `position`. For a stream the mixer calls this, on MIX_STREAM.
void feed_publish(struct feed *feed, uint64_t position, bool ended);
// The mixer's side: publishes up to `position` and drops all before it, whether or not a playhead
// is on the feed.
void feed_flush(struct feed *feed, uint64_t position);

// Where the mixer has played to. Any thread.
uint64_t feed_consumed(const struct feed *feed);

#endif
