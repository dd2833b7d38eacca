#include "mixer/playback/frame_ring.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "dsp/sinc.h"

// The ring also keeps what the longest filter reads behind the playhead, and what it holds back
// ahead of it.
#define FILTER_REACH (SINC_TAPS_MAX / 2)
#define SPARE_FRAMES SINC_TAPS_MAX
#define GROUP_FRAMES 16

struct frame_ring {
	unsigned rate, channels;
	struct channel_map map;
	size_t ahead, capacity; // frames

	uint64_t stored;            // the writer's
	_Atomic uint64_t published; // doubled, plus 1 once it has ended
	_Atomic uint64_t consumed, heard;
	uint64_t played, flushed; // the mixer's

	float planes[];
};

size_t frame_ring_size(unsigned channels, size_t frames) {
	return sizeof(struct frame_ring) + (frames + SPARE_FRAMES) * channels * sizeof(float);
}

struct frame_ring *frame_ring_create(unsigned rate, const struct channel_map *channels,
				     size_t frames) {
	struct frame_ring *ring = calloc(1, frame_ring_size(channels->count, frames));
	if (!ring) {
		return NULL;
	}
	ring->rate = rate;
	ring->channels = channels->count;
	ring->map = *channels;
	ring->ahead = frames;
	ring->capacity = frames + SPARE_FRAMES;
	sinc_prepare();
	return ring;
}

void frame_ring_destroy(struct frame_ring *ring) {
	free(ring);
}

const struct channel_map *frame_ring_channels(const struct frame_ring *ring) {
	return &ring->map;
}

size_t frame_ring_space(const struct frame_ring *ring) {
	return ring->ahead - (ring->stored - frame_ring_consumed(ring));
}

// With a count that it knows, the compiler makes vectors of this.
static void store_stereo_group(const float *restrict interleaved, float *restrict left,
			       float *restrict right) {
	for (size_t i = 0; i < GROUP_FRAMES; i++) {
		left[i] = kernel_input(interleaved[2 * i]);
		right[i] = kernel_input(interleaved[2 * i + 1]);
	}
}

void frame_ring_store(struct frame_ring *ring, const float *interleaved, size_t frames) {
	while (frames > 0) {
		size_t index = ring->stored % ring->capacity;
		size_t run = MIN(frames, ring->capacity - index);
		size_t done = 0;
		for (; ring->channels == 2 && done + GROUP_FRAMES <= run; done += GROUP_FRAMES) {
			float *left = ring->planes + index + done;
			store_stereo_group(interleaved + 2 * done, left, left + ring->capacity);
		}
		for (size_t channel = 0; channel < ring->channels; channel++) {
			float *out = ring->planes + channel * ring->capacity + index;
			for (size_t i = done; i < run; i++) {
				out[i] = kernel_input(interleaved[i * ring->channels + channel]);
			}
		}
		interleaved += run * ring->channels;
		ring->stored += run;
		frames -= run;
	}
}

uint64_t frame_ring_stored(const struct frame_ring *ring) {
	return ring->stored;
}

void frame_ring_publish(struct frame_ring *ring, uint64_t position, bool ended) {
	atomic_store_explicit(&ring->published, position * 2 + ended, memory_order_release);
}

void frame_ring_flush(struct frame_ring *ring, uint64_t position) {
	frame_ring_publish(ring, position, frame_ring_state(ring).ended);
	ring->flushed = position;
	ring->played = MAX(ring->played, position);
	if (position > frame_ring_consumed(ring)) {
		atomic_store_explicit(&ring->consumed, position, memory_order_release);
	}
}

uint64_t frame_ring_heard(const struct frame_ring *ring) {
	return atomic_load_explicit(&ring->heard, memory_order_relaxed);
}

uint64_t frame_ring_consumed(const struct frame_ring *ring) {
	return atomic_load_explicit(&ring->consumed, memory_order_acquire);
}

struct frame_ring_state frame_ring_state(const struct frame_ring *ring) {
	uint64_t published = atomic_load_explicit(&ring->published, memory_order_acquire);
	return (struct frame_ring_state){
		.rate = ring->rate,
		.channels = ring->channels,
		.played = ring->played,
		.published = published / 2,
		.flushed = ring->flushed,
		.ended = published % 2,
	};
}

void frame_ring_fetch(const struct frame_ring *ring, unsigned channel, int64_t first, float *out,
		      size_t count) {
	int64_t oldest = MAX((int64_t)ring->flushed, (int64_t)ring->played - FILTER_REACH);
	int64_t published = (int64_t)frame_ring_state(ring).published;
	int64_t from = MAX(first, oldest), to = MIN(first + (int64_t)count, published);
	if (to - from != (int64_t)count) {
		memset(out, 0, count * sizeof(*out));
	}
	while (from < to) {
		size_t index = (size_t)from % ring->capacity;
		size_t run = MIN((size_t)(to - from), ring->capacity - index);
		memcpy(out + (from - first), ring->planes + channel * ring->capacity + index,
		       run * sizeof(*out));
		from += (int64_t)run;
	}
}

void frame_ring_played_to(struct frame_ring *ring, uint64_t position, bool underrun) {
	uint64_t published = frame_ring_state(ring).published;
	ring->played = MAX(ring->played, MIN(position, published));
	uint64_t consumed = underrun ? MIN(published, ring->played + FILTER_REACH) : ring->played;
	if (consumed > frame_ring_consumed(ring)) {
		uint64_t heard = frame_ring_heard(ring) + consumed - frame_ring_consumed(ring);
		atomic_store_explicit(&ring->heard, heard, memory_order_relaxed);
		atomic_store_explicit(&ring->consumed, consumed, memory_order_release);
	}
}
