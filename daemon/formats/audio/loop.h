// Loop points: reads them from tags, fits them to a recording, and applies a caller's own.
#ifndef FFSND_LOOP_H
#define FFSND_LOOP_H

#include "base/audio.h"
#include "common/fault.h"

// A loop as a file gives it, in frames. An end of 0 is the end of the file. Starts zeroed.
struct loop_tags {
	bool found;
	uint64_t start, end, length;
};

// Takes one Vorbis comment, NAME=VALUE, and passes over any that is no loop tag.
void loop_tags_add(struct loop_tags *tags, const char *comment, unsigned rate);
struct loop loop_from_tags(const struct loop_tags *tags, uint64_t frames);
// Cuts the end to the length of the file. A loop that cannot be is no loop.
struct loop loop_fit(uint64_t start, uint64_t end, uint64_t frames);
// Lays `request` over the file's loop, or fails with `bad_argument`. Voices and music share it.
bool loop_resolve(struct audio_shape *shape, struct loop_request request, struct fault *fault);

#endif
