// Reads the chunks of RIFF, IFF and MIDI files: four letters, a 32-bit size, a body.
#ifndef FFSND_CHUNK_H
#define FFSND_CHUNK_H

#include "formats/reader.h"

#define CHUNK_HEADER_SIZE 8

// Flags.
enum chunk_style {
	CHUNK_RIFF = 0,          // little-endian sizes; a pad byte follows an odd body
	CHUNK_IFF = 1 << 0,      // big-endian sizes
	CHUNK_UNPADDED = 1 << 1, // as in a MIDI file
	CHUNK_CLAMPED = 1 << 2,  // a body that overruns its parent is cut to fit, and is no failure
};

struct chunk {
	char id[5];         // printable, so that it may go in a message
	char type[5];       // of a RIFF, RIFX, RF64, LIST, FORM or CAT chunk; else empty
	uint32_t size;      // as declared
	struct reader body; // after the type, if there is one
};

// False at the end of `parent` and on failure; reader_ok() tells which. Trailing bytes too few for
// a header are the end.
bool chunk_next(struct reader *parent, unsigned style, struct chunk *chunk);
// Whether `name` is the chunk's id or its type.
bool chunk_is(const struct chunk *chunk, const char *name);
// The first such chunk in what is left of `parent`. Finding none is no failure.
bool chunk_find(struct reader parent, unsigned style, const char *name, struct chunk *chunk);
// The same, but finding none is `corrupt`.
bool chunk_require(struct reader parent, unsigned style, const char *name, struct chunk *chunk);

#endif
