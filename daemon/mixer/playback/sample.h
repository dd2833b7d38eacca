// A sound as the mixer plays it. A loaded one's samples never change, and it plays in one mixer at
// a time. A rewritable sound or a queue is kept in pages, which only the mixer replaces.
#ifndef FFSND_SAMPLE_H
#define FFSND_SAMPLE_H

#include <stddef.h>

#include "base/markers.h"
#include "base/warning.h"
#include "mixer/playback/copy_cache.h"
#include "mixer/playback/pages.h"
#include "mixer/playback/play_position.h"

#define SAMPLE_PITCH_MAX 16
#define SAMPLE_BLOCK_BYTES 272 // of a copy, that a block can move through

struct sample;

// For worker threads. `samples` is finite and interleaved, and is kept in 16 bits if that loses
// nothing. NULL when memory runs out.
struct sample *sample_create(const struct audio_shape *shape, const float *samples,
			     unsigned output_rate);
// The same, of samples that stay where they are for as long as it is played.
struct sample *sample_create_borrowing(const struct audio_shape *shape, enum pcm_format format,
				       const uint8_t *bytes, unsigned output_rate);
// The memory that one of those two takes; and what it will, if it keeps that many bytes of samples.
size_t sample_size(const struct sample *sample);
size_t sample_size_for(const struct audio_shape *shape, unsigned output_rate, size_t bytes);
// The pages stay their maker's, and are not part of the size. A queue's shape has no frames.
size_t sample_paged_size(void);
struct sample *sample_create_paged(const struct audio_shape *shape, const struct pages *pages,
				   bool is_queue, unsigned output_rate);
void sample_destroy(struct sample *sample);

const struct audio_shape *sample_shape(const struct sample *sample);
// What was untidy in its file. Its maker sets that, before any other thread sees the sample.
const struct warning *sample_warning(const struct sample *sample);
void sample_set_warning(struct sample *sample, const struct warning *warning);
// NULL if it has none. They too are its maker's to set: a copy, or false when memory runs out.
const struct markers *sample_markers(const struct sample *sample);
bool sample_set_markers(struct sample *sample, const struct markers *markers);

// The pages of a cache that it can fill: with its widest copy, and with all of them.
struct sample_pages {
	size_t widest, all;
};

struct sample_pages sample_pages(const struct sample *sample);

// The playhead's side.

struct sample_traits {
	struct loop loop;    // the whole sound when it has none; all that is queued
	uint64_t frames;     // where it ends
	double unit_step;    // its rate over the output's
	unsigned copy_count; // 0 for a long sound
	bool has_frames;     // at a step of 1, its own samples are played
	bool is_queue;       // so `loop` and `frames` change
};

const struct sample_traits *sample_traits(const struct sample *sample);
void sample_set_pages(struct sample *sample, const struct pages *pages);
// Copies frames in playing order, with loops unrolled, from `offset` frames after the position.
void sample_fetch(const struct sample *sample, unsigned channel,
		  const struct play_position *position, int64_t offset, float *out, size_t count);
// Resamples up to DSP_BLOCK outputs from the position on, from one of the copies. They must all
// fall before the sound's end.
void sample_interpolate(const struct sample *sample, struct copy_cache *cache, unsigned channel,
			unsigned copy, const struct play_position *position, uint64_t step,
			float *out, unsigned count);

// The part of a mono sound's copy that can be read from a position, with no loop seam in it.
struct straight_run {
	const int16_t *taps; // in the position's page: where the first for frame 0 would be
	float scale;
	uint32_t end;   // a frame; at or behind the position if there is no such part
	uint32_t epoch; // of the cache
	// The next page: the frame from which blocks begin in it, where it may be, and its entry.
	uint32_t next_frame;
	copy_entry next_place;
	const copy_entry *next_entry;
};

struct straight_run sample_straight_run(const struct sample *sample, struct copy_cache *cache,
					unsigned copy, const struct play_position *position);
// Goes on to the next page, or ends the run if that is not where it was. It reads nothing of the
// sample, which by now would be a wait for memory.
void straight_run_turn_page(struct straight_run *run, struct copy_cache *cache, unsigned copy);

#endif
