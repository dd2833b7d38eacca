#include "formats/input.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool open_regular(struct input *input, const char *path, struct fault *fault) {
	// Looked at first, since merely opening a device can act on it.
	struct stat status;
	if (stat(path, &status) < 0) {
		return fault_from_errno(fault, errno, path);
	}
	if (!S_ISREG(status.st_mode)) {
		return fault_set(fault, FAULT_BAD_ARGUMENT, "%s: expected a regular file, found %s",
				 path,
				 S_ISDIR(status.st_mode) ? "a folder" : "a pipe, socket or device");
	}
	input->size = (uint64_t)status.st_size;
	input->file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
	return input->file >= 0 || fault_from_errno(fault, errno, path);
}

bool input_open(struct input *input, const char *path, struct fault *fault) {
	*input = (struct input){.name = path, .file = -1};
	char *found = path_find(path, fault);
	bool opened = found && open_regular(input, found, fault);
	free(found);
	return opened;
}

struct input input_from_bytes(const uint8_t *bytes, size_t size) {
	return (struct input){.name = "data", .bytes = bytes, .file = -1, .size = size};
}

void input_close(struct input *input) {
	if (input->file >= 0) {
		close(input->file);
	}
	input->file = -1;
}

// How many of `size` bytes at `offset` exist.
static uint64_t size_within(const struct input *input, uint64_t offset, uint64_t size) {
	uint64_t left = offset < input->size ? input->size - offset : 0;
	return size < left ? size : left;
}

struct input input_slice(const struct input *input, uint64_t offset, uint64_t size) {
	struct input slice = *input;
	slice.start += offset;
	slice.size = size_within(input, offset, size);
	return slice;
}

int64_t input_read(const struct input *input, uint64_t offset, void *bytes, size_t size,
		   struct fault *fault) {
	size = size_within(input, offset, size);
	offset += input->start;
	if (input->bytes && size) {
		memcpy(bytes, input->bytes + offset, size);
		return (int64_t)size;
	}
	size_t done = 0;
	while (done < size) {
		ssize_t got = pread(input->file, (uint8_t *)bytes + done, size - done,
				    (off_t)(offset + done));
		if (got > 0) {
			done += (size_t)got;
		} else if (got == 0) {
			break;
		} else if (errno != EINTR) {
			fault_from_errno(fault, errno, "cannot read");
			return -1;
		}
	}
	return (int64_t)done;
}

uint8_t *input_read_all(const struct input *input, size_t size_max, struct fault *fault) {
	if (input->size > size_max) {
		fault_set(fault, FAULT_LIMIT, "has %" PRIu64 " bytes, expected at most %zu",
			  input->size, size_max);
		return NULL;
	}
	// Zeroed, in case the file has shrunk, and ending in a zero, in case it is text.
	uint8_t *bytes = calloc(1, input->size + 1);
	if (!bytes) {
		fault_no_memory(fault);
	} else if (input_read(input, 0, bytes, input->size, fault) < 0) {
		free(bytes);
		return NULL;
	}
	return bytes;
}
