#include "client-lib/base/value.h"

static inline struct wire wire_of(struct ffsnd_value value) {
	// Adding even 0 to NULL is undefined.
	return value.size ? wire_over((struct span){value.data, value.size}) : (struct wire){0};
}

// Reads the start of a value.
static ALWAYS_INLINE enum wire_type peek(struct ffsnd_value value, union wire_value *head) {
	struct wire wire = wire_of(value);
	return wire_read(&wire, head);
}

static enum wire_type type_of(struct ffsnd_value value) {
	return peek(value, &(union wire_value){0});
}

size_t value_measure(const void *data, size_t size) {
	return wire_measure(wire_of((struct ffsnd_value){data, size}));
}

struct cursor cursor_open(struct ffsnd_value container) {
	struct wire wire = wire_of(container);
	union wire_value head;
	enum wire_type type = wire_read(&wire, &head);
	return (struct cursor){wire.next, wire.end, wire_items(type, &head)};
}

struct ffsnd_value cursor_next(struct cursor *cursor) {
	if (!cursor->left) {
		return NO_VALUE;
	}
	struct span value = wire_skip(&(struct wire){cursor->next, cursor->end});
	cursor->next += value.size;
	cursor->left = value.size ? cursor->left - 1 : 0;
	return (struct ffsnd_value){value.bytes, value.size};
}

bool value_is_params(struct ffsnd_value value) {
	// The walk is where the daemon's is after a request's envelope: inside two lists.
	struct wire_walk walk = {.values = 7, .depth = 2, .owed = {0, 1}};
	struct fault fault;
	return type_of(value) == WIRE_MAP &&
	       wire_walk(&walk, (struct span){value.data, value.size}, &fault) == WALK_WHOLE &&
	       walk.size == value.size;
}

bool value_is_nil(struct ffsnd_value value) {
	return !value.size || *(const uint8_t *)value.data == WIRE_NIL_TAG;
}

static inline struct ffsnd_value contents(struct ffsnd_value value, enum wire_type type) {
	union wire_value head;
	return peek(value, &head) == type ? (struct ffsnd_value){head.span.bytes, head.span.size}
					  : NO_VALUE;
}

struct ffsnd_value value_string(struct ffsnd_value value) {
	return contents(value, WIRE_TEXT);
}

struct ffsnd_value value_binary(struct ffsnd_value value) {
	return contents(value, WIRE_BYTES);
}

const char *value_terminated(struct ffsnd_value value, struct buffer *storage) {
	struct ffsnd_value string = value_string(value);
	buffer_clear(storage);
	buffer_append(storage, string.data, string.size);
	buffer_append(storage, "", 1);
	return storage->failed ? "" : (const char *)storage->data;
}

int value_choice(struct ffsnd_value value, const char *const *names) {
	struct ffsnd_value string = value_string(value);
	for (int i = 0; string.size && names[i]; i++) {
		if (names[i][0] == *(const char *)string.data &&
		    value_equal(string, text_bytes(names[i]))) {
			return i;
		}
	}
	return -1;
}

struct ffsnd_value ffsnd_value_get(struct ffsnd_value map, const char *key) {
	struct wire wire = wire_of(map);
	union wire_value head, name;
	if (wire_read(&wire, &head) != WIRE_MAP || !key) {
		return NO_VALUE;
	}
	size_t length = strlen(key);
	for (uint32_t left = head.count; left > 0; left--) {
		struct wire at = wire;
		bool found = wire_read(&wire, &name) == WIRE_TEXT;
		if (!found) {
			wire = at;
			wire_skip(&wire);
		}
		found = found && span_spells(name.span, key, length);
		struct span bytes = wire_skip(&wire);
		if (found || !bytes.size) {
			struct ffsnd_value value = {bytes.bytes, bytes.size};
			return value_is_nil(value) ? NO_VALUE : value;
		}
	}
	return NO_VALUE;
}

size_t ffsnd_value_count(struct ffsnd_value value) {
	union wire_value head;
	return peek(value, &head) >= WIRE_LIST ? head.count : 0;
}

static struct ffsnd_value child_at(struct ffsnd_value container, size_t index) {
	struct cursor cursor = cursor_open(container);
	while (index-- && cursor.left) {
		cursor_next(&cursor);
	}
	return cursor_next(&cursor);
}

struct ffsnd_value ffsnd_value_item(struct ffsnd_value value, size_t index) {
	if (index >= ffsnd_value_count(value)) {
		return NO_VALUE;
	}
	return child_at(value, type_of(value) == WIRE_MAP ? 2 * index + 1 : index);
}

struct ffsnd_value ffsnd_value_next(struct ffsnd_value array, struct ffsnd_value item) {
	if (type_of(array) != WIRE_LIST || !item.size) {
		return NO_VALUE;
	}
	struct cursor cursor = cursor_open(array);
	cursor.next = (const uint8_t *)item.data + item.size;
	return cursor_next(&cursor);
}

struct ffsnd_value ffsnd_value_key(struct ffsnd_value map, size_t index) {
	if (type_of(map) != WIRE_MAP || index >= ffsnd_value_count(map)) {
		return NO_VALUE;
	}
	return child_at(map, 2 * index);
}

int64_t ffsnd_value_int(struct ffsnd_value value) {
	union wire_value head;
	enum wire_type type = peek(value, &head);
	if (type == WIRE_FLOAT) {
		return head.number >= -0x1p63 && head.number < 0x1p63 ? (int64_t)head.number : 0;
	}
	return type == WIRE_INTEGER ? head.integer : type == WIRE_BOOLEAN && head.boolean;
}

double ffsnd_value_float(struct ffsnd_value value) {
	union wire_value head;
	return peek(value, &head) == WIRE_FLOAT ? head.number : (double)ffsnd_value_int(value);
}

size_t ffsnd_value_text(struct ffsnd_value value, char *text, size_t capacity) {
	struct ffsnd_value string = value_string(value);
	if (capacity) {
		size_t length = string.size < capacity ? string.size : capacity - 1;
		if (length) {
			memcpy(text, string.data, length);
		}
		text[length] = '\0';
	}
	return string.size;
}
