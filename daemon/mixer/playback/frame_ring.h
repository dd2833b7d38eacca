// A lock-free ring buffer of audio frames, which one thread fills and the mixer plays: a music stem
// or a live stream. Positions count frames since the ring was created.
#ifndef FFSND_FRAME_RING_H
#define FFSND_FRAME_RING_H

#include <stddef.h>

#include "base/audio.h"

struct frame_ring;

// `frames` is how far the writer may run ahead of frame_ring_consumed().
size_t frame_ring_size(unsigned channels, size_t frames);
struct frame_ring *frame_ring_create(unsigned rate, const struct channel_map *channels,
				     size_t frames);
void frame_ring_destroy(struct frame_ring *ring);
const struct channel_map *frame_ring_channels(const struct frame_ring *ring);

// The writer's side. The mixer plays stored frames only once they are published.
size_t frame_ring_space(const struct frame_ring *ring);
void frame_ring_store(struct frame_ring *ring, const float *interleaved, size_t frames);
uint64_t frame_ring_stored(const struct frame_ring *ring);
// With `ended`, nothing follows `position`. For a stream the mixer calls this, on MIX_STREAM.
void frame_ring_publish(struct frame_ring *ring, uint64_t position, bool ended);
// The mixer's side: publishes up to `position` and drops all before it, whether or not a playhead
// is reading the ring.
void frame_ring_flush(struct frame_ring *ring, uint64_t position);

// Where the mixer has played to. Any thread.
uint64_t frame_ring_consumed(const struct frame_ring *ring);
// The same, less the frames that were flushed.
uint64_t frame_ring_heard(const struct frame_ring *ring);

// The playhead's side.

struct frame_ring_state {
	unsigned rate, channels;
	uint64_t played, published;
	uint64_t flushed; // what came before this is gone
	bool ended;
};

struct frame_ring_state frame_ring_state(const struct frame_ring *ring);
// Silence stands for frames that are gone or not yet published.
void frame_ring_fetch(const struct frame_ring *ring, unsigned channel, int64_t first, float *out,
		      size_t count);
// The resampler looks ahead, so an underrun leaves the last few frames unplayed. With `underrun`
// they count as consumed, or a writer that waits for the ring to empty would wait for ever.
void frame_ring_played_to(struct frame_ring *ring, uint64_t position, bool underrun);

#endif
