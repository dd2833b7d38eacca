// Walks the top-level chunks of a WAV or AIFF file, which stays on disk.
#ifndef FFSND_WALK_H
#define FFSND_WALK_H

#include "formats/chunk.h"
#include "formats/cursor.h"

struct walk {
	struct cursor *cursor;
	bool big_endian;
	uint64_t claimed_end; // of the file, by its header
	// Of a chunk's body only the start has been read. Gives its true size, `chunk->size` as a
	// rule.
	uint64_t (*visit)(struct walk *walk, struct chunk *chunk);
};

// Fills in `big_endian` and `claimed_end` before the first visit. Fails if a visit fails a body.
bool walk_chunks(struct walk *walk, struct fault *fault);
// How many of the `claimed` bytes of samples after `body`'s position are there. Fails the body if
// the file was cut short.
uint64_t walk_samples(const struct walk *walk, struct reader *body, uint64_t claimed);

#endif
