// Writes MessagePack into a buffer. msgpack-c's packer is all inline, so nothing is linked.
#ifndef FFSND_LIBRARY_PACK_H
#define FFSND_LIBRARY_PACK_H

#include <msgpack.h>

#include "client-lib/base/buffer.h"
#include "common/util.h"

static inline int pack_write(void *buffer, const char *data, size_t size) {
	buffer_append(buffer, data, size);
	return 0;
}

#define PACKER(buffer) (&(msgpack_packer){(buffer), pack_write})

static inline void pack_bool(struct buffer *buffer, bool value) {
	(value ? msgpack_pack_true : msgpack_pack_false)(PACKER(buffer));
}

static inline void pack_int(struct buffer *buffer, int64_t value) {
	msgpack_pack_int64(PACKER(buffer), value);
}

static inline void pack_float(struct buffer *buffer, float value) {
	msgpack_pack_float(PACKER(buffer), value);
}

static inline void pack_double(struct buffer *buffer, double value) {
	msgpack_pack_double(PACKER(buffer), value);
}

static inline void pack_value(struct buffer *buffer, struct ffsnd_value value) {
	buffer_append(buffer, value.data, value.size);
}

static inline void pack_string(struct buffer *buffer, struct ffsnd_value bytes) {
	msgpack_pack_str(PACKER(buffer), bytes.size);
	pack_value(buffer, bytes);
}

static inline void pack_text(struct buffer *buffer, const char *text) {
	pack_string(buffer, (struct ffsnd_value){text, strlen(text)});
}

static inline void pack_binary(struct buffer *buffer, const void *data, size_t size) {
	msgpack_pack_bin(PACKER(buffer), size);
	buffer_append(buffer, data, size);
}

static inline void pack_array(struct buffer *buffer, size_t count) {
	msgpack_pack_array(PACKER(buffer), count);
}

static inline void pack_vector(struct buffer *buffer, const float vector[3]) {
	pack_array(buffer, 3);
	for (int i = 0; i < 3; i++) {
		pack_float(buffer, vector[i]);
	}
}

// A map or an array being written, whose count of up to 65,535 is kept up to date as it grows.
struct container {
	struct buffer *buffer;
	size_t offset;
	unsigned count;
};

static inline struct container container_begin(struct buffer *buffer, uint8_t tag) {
	struct container container = {buffer, buffer->size};
	buffer_append(buffer, (uint8_t[]){tag, 0, 0}, 3);
	return container;
}

static inline struct container map_begin(struct buffer *buffer) {
	return container_begin(buffer, 0xde);
}

static inline struct container array_begin(struct buffer *buffer) {
	return container_begin(buffer, 0xdc);
}

// Counts one more item or entry, and returns the buffer to write it in.
static inline struct buffer *container_add(struct container *container) {
	container->count++;
	if (!container->buffer->failed) {
		uint8_t *head = container->buffer->data + container->offset;
		head[1] = container->count >> 8;
		head[2] = container->count & 0xff;
	}
	return container->buffer;
}

static inline struct buffer *map_add_string(struct container *map, struct ffsnd_value key) {
	pack_string(container_add(map), key);
	return map->buffer;
}

// Writes a key, and returns the buffer to write its value in.
static ALWAYS_INLINE struct buffer *map_add(struct container *map, const char *key) {
	return map_add_string(map, (struct ffsnd_value){key, strlen(key)}); // a literal's is folded
}

#endif
