// A sound's samples, interleaved and split into pages. A loaded sound has a single page. A
// rewritable sound or a queue has many, in the client's own format.
//
// A `struct pages` is one version of the sound. The control thread never changes a byte or a table
// entry that an earlier version can reach, so the mixer takes a change of any size by copying this
// struct.
#ifndef FFSND_PAGES_H
#define FFSND_PAGES_H

#include <stddef.h>

#include "base/audio.h"

struct pages {
	enum pcm_format format;
	unsigned sample_size, frame_size; // bytes
	unsigned shift;                   // a page holds 2^shift frames
	uint64_t first, end;              // the frames that can be played
	uint64_t first_page;              // the number of the page in table[0]
	uint8_t **table;                  // NULL stands for a page of silence
};

// Frames that lie together in memory.
struct page_run {
	uint8_t *bytes; // NULL for silence
	size_t frames;
};

// The first run of the `count` frames from `frame` on, which must all lie before `end`.
struct page_run pages_run(const struct pages *pages, uint64_t frame, size_t count);
// Converts one channel of them to finite floats.
void pages_fetch(const struct pages *pages, unsigned channel, uint64_t frame, float *out,
		 size_t count);

#endif
