// A delay line that is written and read a block at a time. The ring buffer's first block is
// repeated after its end, so every block that is read is contiguous.
#ifndef FFSND_DELAY_LINE_H
#define FFSND_DELAY_LINE_H

#include <sys/param.h>

#include "common/util.h"
#include "dsp/plane.h"

#define CACHE_LINE_FLOATS 16

struct delay_line {
	float *samples;
	unsigned size, position; // frames, both whole blocks
};

// The floats that a line needs for delays of up to `longest` frames.
static inline size_t delay_line_floats(unsigned longest) {
	return ((size_t)longest / PLANE_FRAMES + 3) * PLANE_FRAMES;
}

// Makes an empty line in `memory`, and gives the memory that follows it.
static inline float *delay_line_init(struct delay_line *line, float *memory, unsigned longest) {
	size_t floats = delay_line_floats(longest);
	memset(memory, 0, floats * sizeof(float));
	*line = (struct delay_line){.samples = memory, .size = (unsigned)floats - PLANE_FRAMES};
	return memory + floats;
}

// Where the next block goes, for a caller that makes it in place. No read overlaps it.
static inline float *delay_line_next(const struct delay_line *line) {
	unsigned next = line->position + PLANE_FRAMES;
	return line->samples + (next == line->size ? 0 : next);
}

// Makes that block the one that was written last.
static inline void delay_line_advance(struct delay_line *line) {
	line->position += PLANE_FRAMES;
	if (line->position == line->size) {
		line->position = 0;
		plane_copy(line->samples + line->size, line->samples);
	}
}

static inline void delay_line_write(struct delay_line *line, const float *block) {
	plane_copy(delay_line_next(line), block);
	delay_line_advance(line);
}

// The block that was written last, `delay` frames late.
static inline const float *delay_line_read(const struct delay_line *line, unsigned delay) {
	// Whichever did not wrap below 0. A minimum needs no branch, which would often be
	// mispredicted.
	unsigned start = line->position - delay;
	return line->samples + MIN(start, start + line->size);
}

// The same for the block that will be written next, as feedback needs. `delay` is a block or more.
static inline const float *delay_line_read_ahead(const struct delay_line *line, unsigned delay) {
	return delay_line_read(line, delay - PLANE_FRAMES);
}

// Fetches what delay_line_read_ahead() will give, for a line that is too long to stay in the cache.
static ALWAYS_INLINE void delay_line_prefetch(const struct delay_line *line, unsigned delay) {
	const float *block = delay_line_read_ahead(line, delay);
	// The read before has brought the cache line in which it starts.
#pragma GCC unroll 4
	for (int i = CACHE_LINE_FLOATS - 1; i < PLANE_FRAMES; i += CACHE_LINE_FLOATS) {
		__builtin_prefetch(block + i, 0, 2);
	}
}

#endif
