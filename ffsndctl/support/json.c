#include "ffsndctl/support/json.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

#include "ffsndctl/support/text.h"

#define SINGLE_FLOAT_TAG 0xca

json_t *json_mended_string(const char *text, size_t size) {
	json_t *string = json_stringn(text, size);
	if (string) {
		return string;
	}
	struct pack mended = {0};
	pack_text_span(&mended, NULL, (struct span){(const uint8_t *)text, size});
	if (!mended.failed) {
		string = json_stringn(mended.buffer.data + mended.buffer.size - size, size);
	}
	pack_release(&mended);
	return string ? string : json_string("?");
}

// The fewest digits that give the same float, so that a game's 0.1f is shown as 0.1.
static double shorten_float(float number) {
	for (int digits = FLT_DIG; digits <= FLT_DECIMAL_DIG; digits++) {
		double shorter = strtod(label_format("%.*g", digits, number).text, NULL);
		if ((float)shorter == number) {
			return shorter;
		}
	}
	return number;
}

static json_t *read_value(struct wire *wire, unsigned depth);

static json_t *read_container(struct wire *wire, bool is_map, uint32_t count, unsigned depth) {
	json_t *container = must(is_map ? json_object() : json_array());
	for (uint32_t i = 0; i < count && wire->next < wire->end; i++) {
		if (is_map) {
			json_t *key = read_value(wire, depth + 1);
			json_object_set_new(container, json_string_value(key),
					    read_value(wire, depth + 1));
			json_decref(key);
		} else {
			json_array_append_new(container, read_value(wire, depth + 1));
		}
	}
	return container;
}

static json_t *list_bytes(struct span bytes) {
	json_t *list = must(json_array());
	for (size_t i = 0; i < bytes.size; i++) {
		json_array_append_new(list, json_integer(bytes.bytes[i]));
	}
	return list;
}

static json_t *read_value(struct wire *wire, unsigned depth) {
	bool is_single = wire->next < wire->end && *wire->next == SINGLE_FLOAT_TAG;
	union wire_value value;
	enum wire_type type = depth > MESSAGE_DEPTH_MAX ? WIRE_SHORT : wire_read(wire, &value);
	switch (type) {
	case WIRE_BOOLEAN:
		return json_boolean(value.boolean);
	case WIRE_INTEGER:
		return json_integer(value.integer);
	case WIRE_FLOAT:
		if (!isfinite(value.number)) {
			return json_null();
		}
		return json_real(is_single ? shorten_float((float)value.number) : value.number);
	case WIRE_TEXT:
		return json_mended_string((const char *)value.span.bytes, value.span.size);
	case WIRE_BYTES:
		return list_bytes(value.span);
	case WIRE_LIST:
	case WIRE_MAP:
		return read_container(wire, type == WIRE_MAP, value.count, depth);
	case WIRE_SHORT:
		wire->next = wire->end;
		return json_null();
	default:
		return json_null();
	}
}

json_t *json_from_msgpack(const void *bytes, size_t size) {
	if (size == 0) {
		return must(json_object());
	}
	struct wire wire = wire_over((struct span){bytes, size});
	return must(read_value(&wire, 0));
}

// Not pack_text(), which would change a path or data that is not UTF-8.
static void write_string(struct pack *pack, const char *key, const json_t *string) {
	const char *bytes = json_string_value(string);
	size_t size = json_string_length(string);
	json_t *as_text = strlen(bytes) == size ? json_stringn(bytes, size) : NULL;
	struct pack encoded = {0};
	msgpack_packer packer = {&encoded.buffer, msgpack_sbuffer_write};
	if ((as_text ? msgpack_pack_str_with_body(&packer, bytes, size)
		     : msgpack_pack_bin_with_body(&packer, bytes, size)) != 0) {
		pack->failed = true;
	}
	pack_encoded(pack, key, pack_span(&encoded));
	pack_release(&encoded);
	json_decref(as_text);
}

static bool write_value(struct pack *pack, const char *key, json_t *value);

static bool write_container(struct pack *pack, const char *key, json_t *container) {
	if (pack->depth == MESSAGE_DEPTH_MAX) {
		return false;
	}
	(json_is_object(container) ? pack_map : pack_list)(pack, key);
	bool whole = true;
	const char *name = NULL;
	size_t index = 0;
	json_t *item = NULL;
	json_object_foreach(container, name, item) {
		whole = whole && write_value(pack, name, item);
	}
	json_array_foreach(container, index, item) {
		whole = whole && write_value(pack, NULL, item);
	}
	pack_end(pack);
	return whole;
}

static bool write_value(struct pack *pack, const char *key, json_t *value) {
	if (json_is_object(value) || json_is_array(value)) {
		return write_container(pack, key, value);
	}
	if (json_is_string(value)) {
		write_string(pack, key, value);
	} else if (json_is_integer(value)) {
		pack_integer(pack, key, json_integer_value(value));
	} else if (json_is_real(value)) {
		pack_number(pack, key, json_real_value(value));
	} else if (json_is_boolean(value)) {
		pack_boolean(pack, key, json_is_true(value));
	} else {
		pack_nil(pack, key);
	}
	return true;
}

bool json_to_msgpack(struct pack *pack, json_t *value, struct fault *fault) {
	if (!write_value(pack, NULL, value)) {
		return fault_set(fault, FAULT_LIMIT, "a message may be %d deep at most",
				 MESSAGE_DEPTH_MAX);
	}
	return !pack->failed || fault_no_memory(fault);
}

void json_print_line(const json_t *value) {
	json_dumpf(value, stdout,
		   JSON_ENCODE_ANY | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(DBL_DIG));
	putchar('\n');
}

const char *json_text_at(const json_t *object, const char *key) {
	const char *text = json_string_value(json_object_get(object, key));
	return text ? text : "";
}

double json_number_at(const json_t *object, const char *key) {
	return json_number_value(json_object_get(object, key));
}

json_int_t json_integer_at(const json_t *object, const char *key) {
	return json_integer_value(json_object_get(object, key));
}

bool json_true_at(const json_t *object, const char *key) {
	return json_is_true(json_object_get(object, key));
}

bool json_has(const json_t *object, const char *key) {
	const json_t *member = json_object_get(object, key);
	return member && !json_is_null(member);
}

bool json_lists_text(const json_t *array, const char *text) {
	size_t index = 0;
	const json_t *item = NULL;
	json_array_foreach(array, index, item) {
		if (json_is_string(item) && text_is(json_string_value(item), text)) {
			return true;
		}
	}
	return false;
}
