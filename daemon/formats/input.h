// The bytes of a file, or bytes that a client sent. Files are read, never mapped.
#ifndef FFSND_INPUT_H
#define FFSND_INPUT_H

#include <stdint.h>

#include "common/fault.h"

struct input {
	const char *name;     // for messages: the path as found, or "data"
	const uint8_t *bytes; // NULL for a file
	int file;             // -1 for bytes
	uint64_t size;
};

// Takes only a regular file, so that a pipe or a device never hangs a worker.
bool input_open(struct input *input, const char *path, struct fault *fault);
// The bytes are borrowed.
struct input input_from_bytes(const uint8_t *bytes, size_t size);
void input_close(struct input *input);

// Reads `size` bytes, fewer only at the end, or gives -1 on a fault. Any number of threads.
int64_t input_read(const struct input *input, uint64_t offset, void *bytes, size_t size,
		   struct fault *fault);

// The path as it is spelt on disk, matching without case where it must. The caller frees it.
char *path_find(const char *path, struct fault *fault);

#endif
