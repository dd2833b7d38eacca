// An input with a position and a buffer: what the codec libraries expect in place of a FILE.
#ifndef FFSND_CURSOR_H
#define FFSND_CURSOR_H

#include "formats/input.h"

struct cursor {
	struct input input; // borrowed
	uint64_t position;
	struct fault fault; // of the last read that failed, which a library sees as the end
	uint64_t buffer_start;
	size_t buffered;
	uint8_t buffer[32768];
};

// Starts over, at the top of `input`.
void cursor_attach(struct cursor *cursor, struct input input);
// Fewer than `size` only at the end or on a fault.
size_t cursor_read(struct cursor *cursor, void *bytes, size_t size);
// As lseek().
int64_t cursor_seek(struct cursor *cursor, int64_t offset, int whence);

#endif
