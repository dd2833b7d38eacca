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

struct feed {
	unsigned rate, channels;
	struct channel_map map;
	size_t ahead, capacity; // frames

	uint64_t stored;            // the writer's
	_Atomic uint64_t published; // doubled, plus 1 once it has ended
	_Atomic uint64_t consumed, heard;
	uint64_t played, flushed; // the mixer's

	float planes[];
};

size_t feed_size(unsigned channels, size_t frames) {
	return sizeof(struct feed) + (frames + SPARE_FRAMES) * channels * sizeof(float);
}

struct feed *feed_create(unsigned rate, const struct channel_map *channels, size_t frames) {
	struct feed *feed = calloc(1, feed_size(channels->count, frames));
	if (!feed) {
		return NULL;
	}
	feed->rate = rate;
	feed->channels = channels->count;
	feed->map = *channels;
	feed->ahead = frames;
	feed->capacity = frames + SPARE_FRAMES;
	sinc_prepare();
	return feed;
}

void feed_destroy(struct feed *feed) {
	free(feed);
}

const struct channel_map *feed_channels(const struct feed *feed) {
	return &feed->map;
}

size_t feed_space(const struct feed *feed) {
	return feed->ahead - (feed->stored - feed_consumed(feed));
}

void feed_store(struct feed *feed, const float *interleaved, size_t frames) {
	while (frames > 0) {
		size_t index = feed->stored % feed->capacity;
		size_t run = MIN(frames, feed->capacity - index);
		for (size_t channel = 0; channel < feed->channels; channel++) {
			float *out = feed->planes + channel * feed->capacity + index;
			for (size_t i = 0; i < run; i++) {
				out[i] = kernel_input(interleaved[i * feed->channels + channel]);
			}
		}
		interleaved += run * feed->channels;
		feed->stored += run;
		frames -= run;
	}
}

uint64_t feed_stored(const struct feed *feed) {
	return feed->stored;
}

void feed_publish(struct feed *feed, uint64_t position, bool ended) {
	atomic_store_explicit(&feed->published, position * 2 + ended, memory_order_release);
}

void feed_flush(struct feed *feed, uint64_t position) {
	feed_publish(feed, position, feed_state(feed).ended);
	feed->flushed = position;
	feed->played = MAX(feed->played, position);
	if (position > feed_consumed(feed)) {
		atomic_store_explicit(&feed->consumed, position, memory_order_release);
	}
}

uint64_t feed_heard(const struct feed *feed) {
	return atomic_load_explicit(&feed->heard, memory_order_relaxed);
}

uint64_t feed_consumed(const struct feed *feed) {
	return atomic_load_explicit(&feed->consumed, memory_order_acquire);
}

struct feed_state feed_state(const struct feed *feed) {
	uint64_t published = atomic_load_explicit(&feed->published, memory_order_acquire);
	return (struct feed_state){
		.rate = feed->rate,
		.channels = feed->channels,
		.played = feed->played,
		.published = published / 2,
		.flushed = feed->flushed,
		.ended = published % 2,
	};
}

void feed_fetch(const struct feed *feed, unsigned channel, int64_t first, float *out,
		size_t count) {
	int64_t oldest = MAX((int64_t)feed->flushed, (int64_t)feed->played - FILTER_REACH);
	int64_t published = (int64_t)feed_state(feed).published;
	int64_t from = MAX(first, oldest), to = MIN(first + (int64_t)count, published);
	if (to - from != (int64_t)count) {
		memset(out, 0, count * sizeof(*out));
	}
	while (from < to) {
		size_t index = (size_t)from % feed->capacity;
		size_t run = MIN((size_t)(to - from), feed->capacity - index);
		memcpy(out + (from - first), feed->planes + channel * feed->capacity + index,
		       run * sizeof(*out));
		from += (int64_t)run;
	}
}

void feed_played_to(struct feed *feed, uint64_t position, bool dry) {
	uint64_t published = feed_state(feed).published;
	feed->played = MAX(feed->played, MIN(position, published));
	uint64_t consumed = dry ? MIN(published, feed->played + FILTER_REACH) : feed->played;
	if (consumed > feed_consumed(feed)) {
		uint64_t heard = feed_heard(feed) + consumed - feed_consumed(feed);
		atomic_store_explicit(&feed->heard, heard, memory_order_relaxed);
		atomic_store_explicit(&feed->consumed, consumed, memory_order_release);
	}
}
