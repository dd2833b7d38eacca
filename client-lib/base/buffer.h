// Bytes that grow at the end and are taken from the front. All zeros is an empty buffer.
#ifndef FFSND_BUFFER_H
#define FFSND_BUFFER_H

#include <string.h>

#include "client-lib/ffsnd.h"

struct buffer {
	uint8_t *data; // the first byte not yet taken
	size_t size;
	size_t room;  // free bytes after the last
	size_t taken; // bytes of the allocation before the first
	bool failed;  // an append found no memory; stays until the buffer is cleared
};

bool buffer_grow(struct buffer *buffer, size_t more);
void buffer_take(struct buffer *buffer, size_t size);
// Empties the buffer, and gives its memory back if an unusually large message had stretched it.
void buffer_clear(struct buffer *buffer);
void buffer_free(struct buffer *buffer);

static inline bool buffer_reserve(struct buffer *buffer, size_t more) {
	return more <= buffer->room || buffer_grow(buffer, more);
}

// Counts bytes that were written straight into reserved room.
static inline void buffer_extend(struct buffer *buffer, size_t size) {
	buffer->size += size;
	buffer->room -= size;
}

static inline void buffer_append(struct buffer *buffer, const void *data, size_t size) {
	if (!buffer_reserve(buffer, size)) {
		buffer->failed = true;
	} else if (size) {
		memcpy(buffer->data + buffer->size, data, size);
		buffer_extend(buffer, size);
	}
}

static inline struct ffsnd_value buffer_value(const struct buffer *buffer) {
	return (struct ffsnd_value){buffer->data, buffer->failed ? 0 : buffer->size};
}

#endif
