// A ring of frames that one thread fills and the mixer plays: a music stem or a live stream.
// Positions count frames since the feed was made.
#ifndef FFSND_FRAME_RING_H
#define FFSND_FRAME_RING_H

#include <stddef.h>

#include "base/audio.h"

struct feed;

// `frames` is how far the writer may run ahead of feed_consumed().
size_t feed_size(unsigned channels, size_t frames);
struct feed *feed_create(unsigned rate, const struct channel_map *channels, size_t frames);
void feed_destroy(struct feed *feed);
const struct channel_map *feed_channels(const struct feed *feed);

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
// The same, less the frames that were flushed.
uint64_t feed_heard(const struct feed *feed);

// The playhead's side.

struct feed_state {
	unsigned rate, channels;
	uint64_t played, published;
	uint64_t flushed; // what came before this is gone
	bool ended;
};

struct feed_state feed_state(const struct feed *feed);
// Silence stands for frames that are gone or not yet published.
void feed_fetch(const struct feed *feed, unsigned channel, int64_t first, float *out, size_t count);
// A filter looks ahead, so a feed runs dry with its last few frames unplayed. With `dry` they
// count as consumed, or a writer that waits for the feed to empty would wait for ever.
void feed_played_to(struct feed *feed, uint64_t position, bool dry);

#endif
