#include "client-lib/base/buffer.h"

#include <stdlib.h>

#define CAPACITY_MIN 64
#define CAPACITY_KEPT_MAX (4 << 20)

static size_t capacity_of(const struct buffer *buffer) {
	return buffer->taken + buffer->size + buffer->room;
}

static void move_to_front(struct buffer *buffer) {
	if (!buffer->taken) {
		return;
	}
	buffer->data = memmove(buffer->data - buffer->taken, buffer->data, buffer->size);
	buffer->room += buffer->taken;
	buffer->taken = 0;
}

bool buffer_grow(struct buffer *buffer, size_t more) {
	move_to_front(buffer);
	if (more <= buffer->room) {
		return true;
	}
	if (more > SIZE_MAX / 4) {
		return false;
	}
	size_t capacity = buffer->size + more + buffer->size / 2 + CAPACITY_MIN;
	uint8_t *data = realloc(buffer->data, capacity);
	if (!data) {
		return false;
	}
	buffer->data = data;
	buffer->room = capacity - buffer->size;
	return true;
}

void buffer_take(struct buffer *buffer, size_t size) {
	if (size == buffer->size) {
		buffer_clear(buffer);
		return;
	}
	buffer->data += size;
	buffer->taken += size;
	buffer->size -= size;
}

void buffer_clear(struct buffer *buffer) {
	size_t capacity = capacity_of(buffer);
	if (capacity > CAPACITY_KEPT_MAX) {
		// Fresh pages cost nothing until they are written, and commands need not allocate.
		buffer_free(buffer);
		buffer_grow(buffer, CAPACITY_KEPT_MAX - CAPACITY_MIN);
	} else {
		*buffer = (struct buffer){.data = capacity ? buffer->data - buffer->taken : NULL,
					  .room = capacity};
	}
}

void buffer_free(struct buffer *buffer) {
	if (buffer->data) {
		free(buffer->data - buffer->taken);
	}
	*buffer = (struct buffer){0};
}
