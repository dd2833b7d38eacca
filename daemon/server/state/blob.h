// Bytes with a count of their users, so that a large message is kept without being copied.
#ifndef FFSND_BLOB_H
#define FFSND_BLOB_H

#include <stdlib.h>
#include <string.h>

#include "protocol/wire.h"

struct blob_waiter {
	void (*resume)(struct blob_waiter *waiter);
	struct blob_waiter *next;
};

struct blob {
	size_t users, capacity;
	size_t missing;    // bytes of a call's data that have yet to come; see rpc/uploads.h
	bool is_abandoned; // some never came, and are zeros
	struct blob_waiter *waiters;
	uint8_t bytes[];
};

static inline struct blob *blob_create(size_t capacity) {
	struct blob *blob = malloc(sizeof(*blob) + capacity);
	if (blob) {
		*blob = (struct blob){1, capacity};
	}
	return blob;
}

// Takes NULL.
static inline bool blob_is_whole(const struct blob *blob) {
	return !blob || !blob->missing;
}

// Resumes the waiter once nothing is missing, which may be now.
static inline void blob_await(struct blob *blob, struct blob_waiter *waiter) {
	if (blob_is_whole(blob)) {
		waiter->resume(waiter);
		return;
	}
	struct blob_waiter **last = &blob->waiters;
	while (*last) {
		last = &(*last)->next;
	}
	waiter->next = NULL;
	*last = waiter;
}

static inline void blob_complete(struct blob *blob) {
	blob->missing = 0;
	for (struct blob_waiter *waiter; (waiter = blob->waiters);) {
		blob->waiters = waiter->next;
		waiter->resume(waiter);
	}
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
