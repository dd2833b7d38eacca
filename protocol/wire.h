// Reads MessagePack in place, for the daemon, the library and ffsndctl. msgpack-c's unpacker is not
// used because it allocates whatever a header claims, before any limit can be checked.
#ifndef FFSND_WIRE_H
#define FFSND_WIRE_H

#include <endian.h>
#include <stdint.h>
#include <string.h>

#include "common/fault.h"

#define MESSAGE_BYTES_MAX ((size_t)64 << 20)
#define MESSAGE_VALUES_MAX 65536
#define MESSAGE_DEPTH_MAX 16
#define WIRE_NIL_TAG 0xc0

enum message_kind {
	MESSAGE_REQUEST,
	MESSAGE_RESPONSE,
	MESSAGE_NOTIFICATION,
};

struct span {
	const uint8_t *bytes;
	size_t size;
};

struct wire {
	const uint8_t *next, *end;
};

enum wire_type {
	WIRE_SHORT, // the bytes end inside the value; `span.size` is the length that it claims
	WIRE_INVALID,
	WIRE_NIL,
	WIRE_BOOLEAN,
	WIRE_INTEGER,
	WIRE_FLOAT,
	WIRE_TEXT,
	WIRE_BYTES,
	WIRE_EXTENSION,
	WIRE_LIST,
	WIRE_MAP,
};

// Of a list or a map, only the count: its items are the values that follow.
union wire_value {
	bool boolean;
	int64_t integer;
	double number;
	struct span span;
	uint32_t count;
};

static inline struct wire wire_over(struct span span) {
	return (struct wire){span.bytes, span.bytes + span.size};
}

// memcmp() for names, which are so short that calling it would take longer than comparing them.
static inline bool span_spells(struct span span, const char *name, size_t length) {
	const size_t word = 4;
	if (span.size != length || length < word) {
		return span.size == length && memcmp(span.bytes, name, length) == 0;
	}
	for (size_t at = 0; at < length - word; at += word) {
		if (memcmp(span.bytes + at, name + at, word) != 0) {
			return false;
		}
	}
	return memcmp(span.bytes + length - word, name + length - word, word) == 0;
}

enum wire_type wire_read_any(struct wire *wire, union wire_value *value);

// Reads one value. The short forms that make up a game's commands are decoded here, inline.
static ALWAYS_INLINE enum wire_type wire_read(struct wire *wire, union wire_value *value) {
	const uint8_t *next = wire->next;
	size_t left = (size_t)(wire->end - next);
	uint8_t tag = left ? next[0] : 0xc1;
	if (tag < 0x80) {
		wire->next++;
		value->integer = tag;
		return WIRE_INTEGER;
	}
	if (tag < 0xa0) {
		wire->next++;
		value->count = tag & 0x0f;
		return tag < 0x90 ? WIRE_MAP : WIRE_LIST;
	}
	if (tag < 0xc0 && left > (tag & 0x1fU)) {
		value->span = (struct span){next + 1, tag & 0x1fU};
		wire->next += 1 + value->span.size;
		return WIRE_TEXT;
	}
	if ((tag == 0xca || tag == 0xce) && left > sizeof(uint32_t)) {
		union {
			uint32_t bits;
			float number;
		} word;
		memcpy(&word.bits, next + 1, sizeof(word));
		word.bits = be32toh(word.bits);
		wire->next += 1 + sizeof(word);
		if (tag == 0xce) {
			value->integer = word.bits;
			return WIRE_INTEGER;
		}
		value->number = word.number;
		return WIRE_FLOAT;
	}
	if (tag == 0xde && left > sizeof(uint16_t)) {
		value->count = (uint32_t)next[1] << 8 | next[2];
		wire->next += 1 + sizeof(uint16_t);
		return WIRE_MAP;
	}
	// Through copies, so that the caller's own can stay in registers.
	struct wire rest = *wire;
	union wire_value other;
	enum wire_type type = wire_read_any(&rest, &other);
	wire->next = rest.next;
	*value = other;
	return type;
}

// How many values follow as the contents of this one.
static inline uint64_t wire_items(enum wire_type type, const union wire_value *value) {
	return type < WIRE_LIST ? 0 : (uint64_t)value->count << (type == WIRE_MAP);
}

// The size of a whole value in one of the commonest forms that hold no others; else 0.
static ALWAYS_INLINE size_t wire_plain_size(const struct wire *wire) {
	if (wire->next == wire->end) {
		return 0;
	}
	uint8_t tag = *wire->next;
	size_t size = 0;
	if ((tag & 0xe0) == 0xa0) {
		size = 1 + (tag & 0x1fU);
	} else if (tag == 0xca || tag == 0xce) {
		size = 1 + sizeof(uint32_t);
	} else if (tag < 0x80 || tag == WIRE_NIL_TAG) {
		size = 1;
	}
	return size <= (size_t)(wire->end - wire->next) ? size : 0;
}

// The size of the next value and all that it holds, or 0 if it is not all there.
size_t wire_measure(struct wire wire);

// Passes over one value and gives its bytes; none if it is not all there.
static inline struct span wire_skip(struct wire *wire) {
	size_t size = wire_plain_size(wire);
	struct span value = {wire->next, size ? size : wire_measure(*wire)};
	wire->next = value.size ? wire->next + value.size : wire->next;
	return value;
}

// Finds where a message ends, a piece at a time as it arrives. Zero it before each message.
struct wire_walk {
	bool over_map; // a record of a trace, where a message is a list
	size_t size;   // of what has been walked
	uint64_t values;
	unsigned depth;
	uint32_t owed[MESSAGE_DEPTH_MAX]; // values still to come in each open list or map
};

enum walk_result {
	WALK_WHOLE,
	WALK_UNFINISHED,
	WALK_REFUSED,
};

// `message` holds all that has arrived, from the message's first byte.
enum walk_result wire_walk(struct wire_walk *walk, struct span message, struct fault *fault);

#endif
