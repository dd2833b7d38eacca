#include "protocol/pack.h"

#include <math.h>
#include <sys/param.h>
#include <wchar.h>

#include "protocol/schema.h"

#define SHOWN_BYTES_MAX 256
#define KEPT_BYTES (256 << 10)
#define WIDEST_HEADER 5
#define LAST_CODE_POINT 0x10ffff

static int append(void *context, const char *bytes, size_t size) {
	struct pack *pack = context;
	pack->failed = pack->failed || msgpack_sbuffer_write(&pack->buffer, bytes, size) != 0;
	return 0;
}

void pack_clear(struct pack *pack) {
	if (pack->buffer.alloc > KEPT_BYTES) {
		pack_release(pack);
	}
	pack->buffer.size = 0;
	pack->depth = 0;
	pack->failed = false;
}

void pack_release(struct pack *pack) {
	msgpack_sbuffer_destroy(&pack->buffer);
	*pack = (struct pack){0};
}

struct span pack_span(const struct pack *pack) {
	return (struct span){(const uint8_t *)pack->buffer.data, pack->buffer.size};
}

// Counts the value in what holds it, and writes its key.
static msgpack_packer begin_value(struct pack *pack, const char *key) {
	msgpack_packer packer = {pack, append};
	if (pack->depth > 0) {
		pack->open[pack->depth - 1].count++;
	}
	if (key) {
		msgpack_pack_str_with_body(&packer, key, strlen(key));
	}
	return packer;
}

static void begin_container(struct pack *pack, const char *key, bool is_map) {
	begin_value(pack, key);
	pack->open[pack->depth].offset = pack->buffer.size;
	pack->open[pack->depth].count = 0;
	pack->open[pack->depth++].is_map = is_map;
	append(pack, (const char[WIDEST_HEADER]){0}, WIDEST_HEADER);
}

void pack_map(struct pack *pack, const char *key) {
	begin_container(pack, key, true);
}

void pack_list(struct pack *pack, const char *key) {
	begin_container(pack, key, false);
}

// Writes the header into the room left for it, and closes the gap.
void pack_end(struct pack *pack) {
	pack->depth--;
	if (pack->failed) {
		return;
	}
	size_t items = pack->open[pack->depth].offset + WIDEST_HEADER;
	size_t items_size = pack->buffer.size - items;
	pack->buffer.size = pack->open[pack->depth].offset;
	msgpack_packer packer = {pack, append};
	if (pack->open[pack->depth].is_map) {
		msgpack_pack_map(&packer, pack->open[pack->depth].count);
	} else {
		msgpack_pack_array(&packer, pack->open[pack->depth].count);
	}
	memmove(pack->buffer.data + pack->buffer.size, pack->buffer.data + items, items_size);
	pack->buffer.size += items_size;
}

void pack_nil(struct pack *pack, const char *key) {
	msgpack_packer packer = begin_value(pack, key);
	msgpack_pack_nil(&packer);
}

void pack_boolean(struct pack *pack, const char *key, bool value) {
	msgpack_packer packer = begin_value(pack, key);
	(value ? msgpack_pack_true : msgpack_pack_false)(&packer);
}

void pack_unsigned(struct pack *pack, const char *key, uint64_t value) {
	msgpack_packer packer = begin_value(pack, key);
	msgpack_pack_uint64(&packer, value);
}

void pack_integer(struct pack *pack, const char *key, int64_t value) {
	msgpack_packer packer = begin_value(pack, key);
	msgpack_pack_int64(&packer, value);
}

void pack_number(struct pack *pack, const char *key, double value) {
	msgpack_packer packer = begin_value(pack, key);
	msgpack_pack_double(&packer, value);
}

void pack_float(struct pack *pack, const char *key, float value) {
	double scale = isnormal(value) ? pow(10, 6 - floor(log10(fabs((double)value)))) : 1;
	double rounded = round(value * scale) / scale;
	pack_number(pack, key, (float)rounded == value ? rounded : value);
}

void pack_vector(struct pack *pack, const char *key, const float vector[3]) {
	pack_list(pack, key);
	for (unsigned axis = 0; axis < 3; axis++) {
		pack_float(pack, NULL, vector[axis]);
	}
	pack_end(pack);
}

// The daemon runs in the locale C.UTF-8.
static void mend_utf8(char *text, size_t size) {
	while (size > 0) {
		size_t length = 1;
		if ((unsigned char)*text >= 0x80) {
			wchar_t character = 0;
			length = mbrtowc(&character, text, size, &(mbstate_t){0});
			if (length > size || character > LAST_CODE_POINT) {
				*text = '?';
				length = 1;
			}
		}
		text += length;
		size -= length;
	}
}

void pack_text_span(struct pack *pack, const char *key, struct span text) {
	msgpack_packer packer = begin_value(pack, key);
	msgpack_pack_str_with_body(&packer, text.bytes, text.size);
	if (!pack->failed) {
		mend_utf8(pack->buffer.data + pack->buffer.size - text.size, text.size);
	}
}

void pack_text(struct pack *pack, const char *key, const char *text) {
	if (text) {
		pack_text_span(pack, key, (struct span){(const uint8_t *)text, strlen(text)});
	} else {
		pack_nil(pack, key);
	}
}

void pack_bytes(struct pack *pack, const char *key, struct span bytes) {
	msgpack_packer packer = begin_value(pack, key);
	msgpack_pack_bin_with_body(&packer, bytes.bytes, bytes.size);
}

void pack_encoded(struct pack *pack, const char *key, struct span value) {
	begin_value(pack, key);
	append(pack, (const char *)value.bytes, value.size);
}

void pack_abridged(struct pack *pack, const char *key, struct wire *wire) {
	struct wire peek = *wire;
	union wire_value value;
	enum wire_type type = wire_read(&peek, &value);
	if (type == WIRE_BYTES && value.span.size > SHOWN_BYTES_MAX) {
		pack_unsigned(pack, key, value.span.size);
		*wire = peek;
	} else if (type == WIRE_TEXT) {
		pack_text_span(pack, key, value.span);
		*wire = peek;
	} else if (type == WIRE_LIST || type == WIRE_MAP) {
		*wire = peek;
		(type == WIRE_MAP ? pack_map : pack_list)(pack, key);
		for (uint32_t i = 0; i < value.count; i++) {
			char name[NAME_BYTES_MAX + 1] = "";
			union wire_value item_key;
			if (type == WIRE_MAP && wire_read(wire, &item_key) == WIRE_TEXT) {
				memcpy(name, item_key.span.bytes,
				       MIN(item_key.span.size, NAME_BYTES_MAX));
			}
			pack_abridged(pack, type == WIRE_MAP ? name : NULL, wire);
		}
		pack_end(pack);
	} else {
		pack_encoded(pack, key, wire_skip(wire));
	}
}
