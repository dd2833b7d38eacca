#include "client-lib/restore/fields.h"

#include "client-lib/base/value.h"

#define NUMBER_BYTES_MAX 9

// Comes before each field's key and value, unaligned.
struct sizes {
	uint32_t key, value;
};

struct field {
	size_t start, end;
	struct ffsnd_value key, value;
};

static inline struct field field_at(const struct fields *fields, size_t start) {
	struct sizes sizes;
	memcpy(&sizes, fields->bytes.data + start, sizeof(sizes));
	const uint8_t *key = fields->bytes.data + start + sizeof(sizes);
	return (struct field){start,
			      start + sizeof(sizes) + sizes.key + sizes.value,
			      {key, sizes.key},
			      {key + sizes.key, sizes.value}};
}

// Its end is 0 if there is none.
static inline struct field field_find(const struct fields *fields, struct ffsnd_value key) {
	for (size_t start = 0; start < fields->bytes.size;) {
		struct field field = field_at(fields, start);
		if (value_equal(field.key, key)) {
			return field;
		}
		start = field.end;
	}
	return (struct field){0};
}

static void field_cut(struct fields *fields, struct field field) {
	struct buffer *bytes = &fields->bytes;
	if (!field.end) {
		return;
	}
	memmove(bytes->data + field.start, bytes->data + field.end, bytes->size - field.end);
	bytes->size -= field.end - field.start;
	bytes->room += field.end - field.start;
}

void fields_set(struct fields *fields, struct ffsnd_value key, struct ffsnd_value value) {
	struct field old = field_find(fields, key);
	if (old.end && old.value.size == value.size) {
		memcpy(fields->bytes.data + old.end - value.size, value.data, value.size);
		return;
	}
	field_cut(fields, old);
	struct sizes sizes = {key.size, value.size};
	if (!buffer_reserve(&fields->bytes, sizeof(sizes) + key.size + value.size)) {
		return;
	}
	buffer_append(&fields->bytes, &sizes, sizeof(sizes));
	pack_value(&fields->bytes, key);
	pack_value(&fields->bytes, value);
}

void fields_set_int(struct fields *fields, const char *key, int64_t number) {
	uint8_t bytes[NUMBER_BYTES_MAX];
	struct buffer value = {.data = bytes, .room = sizeof(bytes)};
	pack_int(&value, number);
	fields_set(fields, text_bytes(key), buffer_value(&value));
}

void fields_set_numbers(struct fields *fields, const char *key, const double *numbers,
			unsigned count) {
	uint8_t bytes[1 + FIELD_NUMBERS_MAX * NUMBER_BYTES_MAX];
	struct buffer value = {.data = bytes, .room = sizeof(bytes)};
	if (count > 1) {
		pack_array(&value, count);
	}
	for (unsigned i = 0; i < count; i++) {
		pack_double(&value, numbers[i]);
	}
	fields_set(fields, text_bytes(key), buffer_value(&value));
}

void fields_merge(struct fields *fields, struct ffsnd_value map) {
	for (struct cursor cursor = cursor_open(map); cursor.left;) {
		struct ffsnd_value key = cursor_next(&cursor);
		struct ffsnd_value value = cursor_next(&cursor);
		if (!value_is_nil(value)) {
			fields_set(fields, value_string(key), value);
		}
	}
}

struct ffsnd_value fields_get(const struct fields *fields, const char *key) {
	return field_find(fields, text_bytes(key)).value;
}

void fields_remove(struct fields *fields, const char *key) {
	field_cut(fields, field_find(fields, text_bytes(key)));
}

int64_t fields_int(const struct fields *fields, const char *key) {
	return ffsnd_value_int(fields_get(fields, key));
}

void fields_clear(struct fields *fields) {
	buffer_free(&fields->bytes);
}

void fields_pack(const struct fields *fields, struct buffer *buffer) {
	struct container map = map_begin(buffer);
	for (size_t start = 0; start < fields->bytes.size;) {
		struct field field = field_at(fields, start);
		pack_string(container_add(&map), field.key);
		pack_value(buffer, field.value);
		start = field.end;
	}
}
