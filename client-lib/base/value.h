// Looks inside a struct ffsnd_value, the bytes of one MessagePack value, with protocol/wire.h.
#ifndef FFSND_VALUE_H
#define FFSND_VALUE_H

#include "client-lib/base/buffer.h"
#include "protocol/wire.h"

#define NO_VALUE ((struct ffsnd_value){0})

// Walks an array's items, or a map's keys and values in turn.
struct cursor {
	const uint8_t *next, *end;
	uint64_t left;
};

struct cursor cursor_open(struct ffsnd_value container);
// None after the last.
struct ffsnd_value cursor_next(struct cursor *cursor);

// The size of the value that the bytes begin with, or 0 if it is not all there.
size_t value_measure(const void *data, size_t size);
// Whether the bytes are exactly one map, within the daemon's limits on a call's parameters.
bool value_is_params(struct ffsnd_value value);
bool value_is_nil(struct ffsnd_value value);
// A string's or a binary's own bytes, else none.
struct ffsnd_value value_string(struct ffsnd_value value);
struct ffsnd_value value_binary(struct ffsnd_value value);
// A string as C has them, kept in `storage`; else "".
const char *value_terminated(struct ffsnd_value value, struct buffer *storage);
// The index of a string among names that end with NULL, or -1.
int value_choice(struct ffsnd_value value, const char *const *names);

static inline bool value_equal(struct ffsnd_value one, struct ffsnd_value other) {
	return one.size == other.size && (!one.size || !memcmp(one.data, other.data, one.size));
}

static inline struct ffsnd_value text_bytes(const char *text) {
	return (struct ffsnd_value){text, strlen(text)};
}

static inline bool value_is(struct ffsnd_value value, const char *text) {
	return value_equal(value_string(value), text_bytes(text));
}

static inline int64_t value_int_or(struct ffsnd_value value, int64_t absent) {
	return value.size ? ffsnd_value_int(value) : absent;
}

static inline int64_t map_int(struct ffsnd_value map, const char *key) {
	return ffsnd_value_int(ffsnd_value_get(map, key));
}

static inline double map_float(struct ffsnd_value map, const char *key) {
	return ffsnd_value_float(ffsnd_value_get(map, key));
}

static inline bool map_has(struct ffsnd_value map, const char *key) {
	return ffsnd_value_get(map, key).size;
}

#endif
