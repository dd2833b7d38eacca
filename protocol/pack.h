// Writes MessagePack without counting a map's or a list's items first.
// Each call takes the value's key inside a map, and NULL anywhere else.
#ifndef FFSND_PACK_H
#define FFSND_PACK_H

#include <msgpack.h>

#include "protocol/wire.h"

// Zeroed, it is empty and ready.
struct pack {
	msgpack_sbuffer buffer;
	bool failed; // memory ran out, so the bytes are not whole
	unsigned depth;
	struct {
		size_t offset;
		uint32_t count;
		bool is_map;
	} open[MESSAGE_DEPTH_MAX];
};

// Keeps a small buffer for the next use.
void pack_clear(struct pack *pack);
void pack_release(struct pack *pack);
struct span pack_span(const struct pack *pack);

void pack_map(struct pack *pack, const char *key);
void pack_list(struct pack *pack, const char *key);
void pack_end(struct pack *pack);

void pack_nil(struct pack *pack, const char *key);
void pack_boolean(struct pack *pack, const char *key, bool value);
void pack_unsigned(struct pack *pack, const char *key, uint64_t value);
void pack_integer(struct pack *pack, const char *key, int64_t value);
void pack_number(struct pack *pack, const char *key, double value);
// Rounded where that gives the same float, so that 0.1 reads back as 0.1.
void pack_float(struct pack *pack, const char *key, float value);
void pack_vector(struct pack *pack, const char *key, const float vector[3]);
// NULL is nil. Bytes that are not UTF-8 become '?', because stock clients choke on them.
void pack_text(struct pack *pack, const char *key, const char *text);
void pack_text_span(struct pack *pack, const char *key, struct span text);
void pack_bytes(struct pack *pack, const char *key, struct span bytes);
// One value that is MessagePack already.
void pack_encoded(struct pack *pack, const char *key, struct span value);
// Copies one value to show it: binary data over 256 bytes becomes its size.
void pack_abridged(struct pack *pack, const char *key, struct wire *wire);

#endif
