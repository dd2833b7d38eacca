#include "client-lib/src/value.h"

enum kind {
	KIND_INVALID,
	KIND_NIL,
	KIND_UNSIGNED, // booleans too
	KIND_SIGNED,
	KIND_FLOAT,
	KIND_STRING,
	KIND_BINARY,
	KIND_ARRAY,
	KIND_MAP,
};

// The start of a value.
struct head {
	enum kind kind;
	unsigned size;
	uint64_t number; // the value's bits, or its length, or its count
};

#define FIRST_TAG 0xc0
#define FALSE_TAG 0xc2
#define TRUE_TAG 0xc3

// By tag, from FIRST_TAG: the kind, and the width of the number that follows. The protocol has no
// extension types.
static const struct {
	uint8_t kind, width;
} tags[32] = {
	[0x00] = {KIND_NIL, 0},      [0x04] = {KIND_BINARY, 1},   [0x05] = {KIND_BINARY, 2},
	[0x06] = {KIND_BINARY, 4},   [0x0a] = {KIND_FLOAT, 4},    [0x0b] = {KIND_FLOAT, 8},
	[0x0c] = {KIND_UNSIGNED, 1}, [0x0d] = {KIND_UNSIGNED, 2}, [0x0e] = {KIND_UNSIGNED, 4},
	[0x0f] = {KIND_UNSIGNED, 8}, [0x10] = {KIND_SIGNED, 1},   [0x11] = {KIND_SIGNED, 2},
	[0x12] = {KIND_SIGNED, 4},   [0x13] = {KIND_SIGNED, 8},   [0x19] = {KIND_STRING, 1},
	[0x1a] = {KIND_STRING, 2},   [0x1b] = {KIND_STRING, 4},   [0x1c] = {KIND_ARRAY, 2},
	[0x1d] = {KIND_ARRAY, 4},    [0x1e] = {KIND_MAP, 2},      [0x1f] = {KIND_MAP, 4},
};

// Its size is 0 if the bytes end too soon.
static inline struct head head_read(const uint8_t *bytes, size_t size) {
	if (!size) {
		return (struct head){0};
	}
	uint8_t tag = bytes[0];
	if (tag < 0x80) {
		return (struct head){KIND_UNSIGNED, 1, tag};
	}
	if (tag < 0xa0) {
		return (struct head){tag < 0x90 ? KIND_MAP : KIND_ARRAY, 1, tag & 0x0f};
	}
	if (tag < FIRST_TAG) {
		return (struct head){KIND_STRING, 1, tag & 0x1f};
	}
	if (tag >= 0xe0) {
		return (struct head){KIND_SIGNED, 1, (uint64_t)tag - 0x100};
	}
	if (tag == FALSE_TAG || tag == TRUE_TAG) {
		return (struct head){KIND_UNSIGNED, 1, tag == TRUE_TAG};
	}

	struct head head = {tags[tag - FIRST_TAG].kind, 1 + tags[tag - FIRST_TAG].width};
	if (head.size > size) {
		return (struct head){0};
	}
	if (head.kind == KIND_SIGNED && head.size > 1 && bytes[1] & 0x80) {
		head.number = UINT64_MAX;
	}
	for (unsigned i = 1; i < head.size; i++) {
		head.number = head.number << 8 | bytes[i];
	}
	return head;
}

static uint64_t head_children(struct head head) {
	return head.kind == KIND_MAP ? 2 * head.number : head.kind == KIND_ARRAY ? head.number : 0;
}

size_t value_measure(const void *data, size_t size) {
	size_t offset = 0;
	for (uint64_t left = 1; left; left--) {
		if (left > size - offset) {
			return 0;
		}
		struct head head = head_read((const uint8_t *)data + offset, size - offset);
		if (!head.size) {
			return 0;
		}
		offset += head.size;
		left += head_children(head);
		if (head.kind == KIND_STRING || head.kind == KIND_BINARY) {
			if (head.number > size - offset) {
				return 0;
			}
			offset += head.number;
		}
	}
	return offset;
}

struct cursor cursor_open(struct ffsnd_value container) {
	const uint8_t *bytes = container.data;
	struct head head = head_read(bytes, container.size);
	if (!head.size) {
		return (struct cursor){0};
	}
	return (struct cursor){bytes + head.size, bytes + container.size, head_children(head)};
}

struct ffsnd_value cursor_next(struct cursor *cursor) {
	if (!cursor->left) {
		return NO_VALUE;
	}
	struct ffsnd_value value = {cursor->next,
				    value_measure(cursor->next, cursor->end - cursor->next)};
	cursor->next += value.size;
	cursor->left = value.size ? cursor->left - 1 : 0;
	return value;
}

static enum kind kind_of(struct ffsnd_value value) {
	return head_read(value.data, value.size).kind;
}

static bool is_within(struct ffsnd_value value, size_t *values, unsigned levels) {
	struct cursor cursor = cursor_open(value);
	if (kind_of(value) == KIND_INVALID || cursor.left > *values || (cursor.left && !levels)) {
		return false;
	}
	*values -= cursor.left;
	while (cursor.left) {
		if (!is_within(cursor_next(&cursor), values, levels - 1)) {
			return false;
		}
	}
	return true;
}

bool value_is_map_within(struct ffsnd_value value, size_t values, unsigned levels) {
	return kind_of(value) == KIND_MAP && value_measure(value.data, value.size) == value.size &&
	       is_within(value, &values, levels);
}

bool value_is_nil(struct ffsnd_value value) {
	return !value.size || *(const uint8_t *)value.data == FIRST_TAG;
}

static inline struct ffsnd_value contents(struct ffsnd_value value, enum kind kind) {
	struct head head = head_read(value.data, value.size);
	if (head.kind != kind || head.number > value.size - head.size) {
		return NO_VALUE;
	}
	return (struct ffsnd_value){(const uint8_t *)value.data + head.size, head.number};
}

struct ffsnd_value value_string(struct ffsnd_value value) {
	return contents(value, KIND_STRING);
}

struct ffsnd_value value_binary(struct ffsnd_value value) {
	return contents(value, KIND_BINARY);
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
	if (kind_of(map) != KIND_MAP || !key) {
		return NO_VALUE;
	}
	for (struct cursor cursor = cursor_open(map); cursor.left;) {
		bool found = value_is(cursor_next(&cursor), key);
		struct ffsnd_value value = cursor_next(&cursor);
		if (found) {
			return value_is_nil(value) ? NO_VALUE : value;
		}
	}
	return NO_VALUE;
}

size_t ffsnd_value_count(struct ffsnd_value value) {
	struct head head = head_read(value.data, value.size);
	return head_children(head) ? head.number : 0;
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
	return child_at(value, kind_of(value) == KIND_MAP ? 2 * index + 1 : index);
}

struct ffsnd_value ffsnd_value_next(struct ffsnd_value array, struct ffsnd_value item) {
	if (kind_of(array) != KIND_ARRAY || !item.size) {
		return NO_VALUE;
	}
	struct cursor cursor = cursor_open(array);
	cursor.next = (const uint8_t *)item.data + item.size;
	return cursor_next(&cursor);
}

struct ffsnd_value ffsnd_value_key(struct ffsnd_value map, size_t index) {
	if (kind_of(map) != KIND_MAP || index >= ffsnd_value_count(map)) {
		return NO_VALUE;
	}
	return child_at(map, 2 * index);
}

static double head_float(struct head head) {
	union {
		uint32_t bits;
		float value;
	} narrow = {(uint32_t)head.number};
	union {
		uint64_t bits;
		double value;
	} wide = {head.number};
	return head.size == 1 + sizeof(float) ? narrow.value : wide.value;
}

int64_t ffsnd_value_int(struct ffsnd_value value) {
	struct head head = head_read(value.data, value.size);
	if (head.kind == KIND_FLOAT) {
		double number = head_float(head);
		return number >= -0x1p63 && number < 0x1p63 ? (int64_t)number : 0;
	}
	return head.kind == KIND_UNSIGNED || head.kind == KIND_SIGNED ? (int64_t)head.number : 0;
}

double ffsnd_value_float(struct ffsnd_value value) {
	struct head head = head_read(value.data, value.size);
	if (head.kind == KIND_UNSIGNED) {
		return (double)head.number;
	}
	return head.kind == KIND_FLOAT ? head_float(head) : (double)ffsnd_value_int(value);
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
