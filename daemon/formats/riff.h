// Finds chunks in a RIFF file that is in memory, and whose sizes may be wrong. Nothing here fails:
// what disagrees is worked round, and added to `warning`.
#ifndef FFSND_RIFF_H
#define FFSND_RIFF_H

#include "base/warning.h"
#include "formats/chunk.h"

#define RIFF_HEADER_SIZE 12

// The chunks of a file that begins with a RIFF header: all that follows it, whatever size it gives.
struct reader riff_contents(struct reader file, struct warning *warning);
// Moves to the next chunk whose id or list type is one of `names`, which are four letters each.
bool riff_next(struct reader *parent, const char *names, struct chunk *chunk,
	       struct warning *warning);
// The first such chunk in what is left of `parent`.
bool riff_find(struct reader parent, const char *names, struct chunk *chunk,
	       struct warning *warning);
// The same, but finding none is `corrupt`.
bool riff_require(struct reader parent, const char *name, struct chunk *chunk,
		  struct warning *warning);

#endif
