// One way to read both a file and bytes that a client sent. Files are read, never mapped, so one
// that shrinks cannot crash the daemon.
#ifndef FFSND_INPUT_H
#define FFSND_INPUT_H

#include <stdint.h>

#include "formats/path.h"

struct input {
	const char *name;     // for messages: the path as given, or "data"
	const uint8_t *bytes; // NULL for a file
	int file;             // -1 for bytes
	uint64_t start;       // where a slice begins in the file
	uint64_t size;
};

// Takes only a regular file, so that a pipe or a device never hangs a worker. Matches without case
// where it must. `path` is borrowed.
bool input_open(struct input *input, const char *path, struct fault *fault);
// The bytes are borrowed.
struct input input_from_bytes(const uint8_t *bytes, size_t size);
void input_close(struct input *input);
// A part of `input`, cut to fit. It borrows the file, and is not closed.
struct input input_slice(const struct input *input, uint64_t offset, uint64_t size);

// Reads `size` bytes, fewer only at the end, or gives -1 on a fault. Any number of threads.
int64_t input_read(const struct input *input, uint64_t offset, void *bytes, size_t size,
		   struct fault *fault);

// All the bytes and a final zero, which the caller frees. More than `size_max` is `limit`.
// The messages of these two do not name the file.
uint8_t *input_read_all(const struct input *input, size_t size_max, struct fault *fault);

#endif
