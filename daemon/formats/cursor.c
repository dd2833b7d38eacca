#include "formats/cursor.h"

#include <stdio.h>
#include <string.h>
#include <sys/param.h>

void cursor_attach(struct cursor *cursor, struct input input) {
	cursor->input = input;
	cursor->position = 0;
	cursor->buffered = 0;
}

static bool fill(struct cursor *cursor) {
	if (cursor->position - cursor->buffer_start < cursor->buffered) {
		return true;
	}
	int64_t got = input_read(&cursor->input, cursor->position, cursor->buffer,
				 sizeof(cursor->buffer), &cursor->fault);
	cursor->buffer_start = cursor->position;
	cursor->buffered = got > 0 ? (size_t)got : 0;
	return got > 0;
}

size_t cursor_read(struct cursor *cursor, void *bytes, size_t size) {
	size_t done = 0;
	while (done < size && fill(cursor)) {
		size_t skip = cursor->position - cursor->buffer_start;
		size_t count = MIN(size - done, cursor->buffered - skip);
		memcpy((uint8_t *)bytes + done, cursor->buffer + skip, count);
		cursor->position += count;
		done += count;
	}
	return done;
}

int64_t cursor_seek(struct cursor *cursor, int64_t offset, int whence) {
	uint64_t position = (uint64_t)offset;
	if (whence != SEEK_SET) {
		position += whence == SEEK_CUR ? cursor->position : cursor->input.size;
	}
	if (position > INT64_MAX) {
		return -1;
	}
	cursor->position = position;
	return (int64_t)position;
}
