// Bytes with a count of their users, so that a large message is kept without being copied.
#ifndef FFSND_BLOB_H
#define FFSND_BLOB_H

#include <stdlib.h>
#include <string.h>

#include "protocol/wire.h"

struct blob {
	size_t users, capacity;
	uint8_t bytes[];
};

static inline struct blob *blob_create(size_t capacity) {
	struct blob *blob = malloc(sizeof(*blob) + capacity);
	if (blob) {
		blob->users = 1;
		blob->capacity = capacity;
	}
	return blob;
}

static inline struct blob *blob_hold(struct blob *blob) {
	blob->users++;
	return blob;
}

static inline void blob_release(struct blob *blob) {
	if (blob && --blob->users == 0) {
		free(blob);
	}
}

// Part of a message, kept past its handler.
struct kept_bytes {
	struct blob *blob;
	struct span span;
};

// The blob is NULL when memory runs out.
static inline struct kept_bytes kept_bytes_copy(struct span span) {
	struct blob *blob = blob_create(span.size);
	return (struct kept_bytes){
		blob, {blob ? memcpy(blob->bytes, span.bytes, span.size) : NULL, span.size}};
}

#endif
