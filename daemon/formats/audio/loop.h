// Loop points, as files give them.
#ifndef FFSND_LOOP_H
#define FFSND_LOOP_H

#include "base/audio.h"
#include "common/fault.h"

// Frames. Starts zeroed.
struct loop_tags {
	bool found;
	uint64_t start, end, length;
};

// Takes one Vorbis comment, NAME=VALUE, and passes over any that is no loop tag.
void loop_tags_add(struct loop_tags *tags, const char *comment, unsigned rate);
struct loop loop_from_tags(const struct loop_tags *tags, uint64_t frames);
// Cuts the end to the length of the file. A loop that cannot be is no loop.
struct loop loop_fit(uint64_t start, uint64_t end, uint64_t frames);

#endif
