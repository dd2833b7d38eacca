#include "protocol/wire.h"

#include <sys/param.h>

#define SMALL_BYTES 1024
#define FIRST_LONG_TAG 0xc0
#define FIRST_NEGATIVE_TAG 0xe0

// For each tag from FIRST_LONG_TAG on: the big-endian number that follows it, and how many bytes
// the body has besides those that the number counts.
static const struct form {
	uint8_t type, number_size, extra;
	bool is_signed;
} forms[FIRST_NEGATIVE_TAG - FIRST_LONG_TAG] = {
	// clang-format off
	{WIRE_NIL}, {WIRE_INVALID}, {WIRE_BOOLEAN}, {WIRE_BOOLEAN},
	{WIRE_BYTES, 1}, {WIRE_BYTES, 2}, {WIRE_BYTES, 4},
	{WIRE_EXTENSION, 1, 1}, {WIRE_EXTENSION, 2, 1}, {WIRE_EXTENSION, 4, 1},
	{WIRE_FLOAT, 4}, {WIRE_FLOAT, 8},
	{WIRE_INTEGER, 1}, {WIRE_INTEGER, 2}, {WIRE_INTEGER, 4}, {WIRE_INTEGER, 8},
	{WIRE_INTEGER, 1, 0, true}, {WIRE_INTEGER, 2, 0, true},
	{WIRE_INTEGER, 4, 0, true}, {WIRE_INTEGER, 8, 0, true},
	{WIRE_EXTENSION, 0, 2}, {WIRE_EXTENSION, 0, 3}, {WIRE_EXTENSION, 0, 5},
	{WIRE_EXTENSION, 0, 9}, {WIRE_EXTENSION, 0, 17},
	{WIRE_TEXT, 1}, {WIRE_TEXT, 2}, {WIRE_TEXT, 4},
	{WIRE_LIST, 2}, {WIRE_LIST, 4}, {WIRE_MAP, 2}, {WIRE_MAP, 4},
	// clang-format on
};

static enum wire_type read_integer(const struct form *form, uint64_t bits,
				   union wire_value *value) {
	if (form->is_signed) {
		unsigned unused = (64 - 8U * form->number_size) % 64;
		value->integer = (int64_t)(bits << unused) >> unused;
	} else if (bits > INT64_MAX) {
		value->number = (double)bits;
		return WIRE_FLOAT;
	} else {
		value->integer = (int64_t)bits;
	}
	return WIRE_INTEGER;
}

// wire_read() has dealt with every whole value whose tag is below FIRST_LONG_TAG, and with every
// whole single-precision float.
enum wire_type wire_read_any(struct wire *wire, union wire_value *value) {
	const uint8_t *next = wire->next;
	value->span = (struct span){0};
	if (next == wire->end || *next < FIRST_LONG_TAG) {
		return WIRE_SHORT;
	}
	uint8_t tag = *next++;
	if (tag >= FIRST_NEGATIVE_TAG) {
		wire->next = next;
		value->integer = tag - 256;
		return WIRE_INTEGER;
	}
	const struct form *form = &forms[tag - FIRST_LONG_TAG];
	if (wire->end - next < form->number_size) {
		return WIRE_SHORT;
	}
	uint64_t bits = 0;
	for (unsigned i = 0; i < form->number_size; i++) {
		bits = bits << 8 | *next++;
	}

	enum wire_type type = form->type;
	if (type == WIRE_INTEGER) {
		type = read_integer(form, bits, value);
	} else if (type == WIRE_FLOAT) {
		memcpy(&value->number, &bits, sizeof(bits));
	} else if (type == WIRE_BOOLEAN) {
		value->boolean = tag & 1;
	} else if (type == WIRE_LIST || type == WIRE_MAP) {
		value->count = (uint32_t)bits;
	} else {
		value->span = (struct span){next, bits + form->extra};
		if (value->span.size > (size_t)(wire->end - next)) {
			return WIRE_SHORT;
		}
		next += value->span.size;
	}
	wire->next = next;
	return type;
}

size_t wire_measure(struct wire wire) {
	const uint8_t *start = wire.next;
	for (uint64_t owed = 1; owed > 0; owed--) {
		size_t size = wire_plain_size(&wire);
		if (size) {
			wire.next += size;
			continue;
		}
		union wire_value value;
		enum wire_type type = wire_read(&wire, &value);
		if (type == WIRE_SHORT) {
			return 0;
		}
		owed += wire_items(type, &value);
	}
	return (size_t)(wire.next - start);
}

static enum walk_result refuse(struct fault *fault, enum fault_code code, const char *why) {
	fault_set(fault, code, "%s", why);
	return WALK_REFUSED;
}

// The size of a message that is all here and too small to break a limit, as most are; else 0.
static size_t measure_small(struct span message) {
	struct wire wire = wire_over((struct span){message.bytes, MIN(message.size, SMALL_BYTES)});
	union wire_value value;
	if (wire_read(&wire, &value) != WIRE_LIST) {
		return 0;
	}
	unsigned containers = 1;
	for (uint64_t owed = value.count; owed > 0; owed--) {
		enum wire_type type = wire_read(&wire, &value);
		if (type >= WIRE_LIST) {
			owed += wire_items(type, &value);
			containers++;
		} else if (type <= WIRE_INVALID) {
			return 0;
		}
	}
	return containers <= MESSAGE_DEPTH_MAX ? (size_t)(wire.next - message.bytes) : 0;
}

enum walk_result wire_walk(struct wire_walk *walk, struct span message, struct fault *fault) {
	if (walk->size == 0 && !walk->over_map && (walk->size = measure_small(message)) > 0) {
		return WALK_WHOLE;
	}
	struct wire wire = {message.bytes + walk->size, message.bytes + message.size};
	do {
		union wire_value value;
		enum wire_type type = wire_read(&wire, &value);
		walk->size = (size_t)(wire.next - message.bytes);
		if (walk->size + (type == WIRE_SHORT ? value.span.size : 0) > MESSAGE_BYTES_MAX) {
			return refuse(fault, FAULT_LIMIT, "a message may be 64 MiB at most");
		}
		if (type == WIRE_SHORT) {
			return WALK_UNFINISHED;
		}
		if (type == WIRE_INVALID ||
		    (walk->depth == 0 && type != (walk->over_map ? WIRE_MAP : WIRE_LIST))) {
			return refuse(fault, FAULT_BAD_ARGUMENT,
				      "these bytes are not MessagePack-RPC");
		}
		if (walk->depth > 0) {
			walk->owed[walk->depth - 1]--;
		}
		if (type >= WIRE_LIST) {
			uint64_t items = wire_items(type, &value);
			walk->values += items;
			if (walk->values >= MESSAGE_VALUES_MAX) {
				return refuse(fault, FAULT_LIMIT,
					      "a message may hold 65536 values at most");
			}
			if (walk->depth == MESSAGE_DEPTH_MAX) {
				return refuse(fault, FAULT_LIMIT,
					      "a message may be 16 deep at most");
			}
			walk->owed[walk->depth++] = (uint32_t)items;
		}
		while (walk->depth > 0 && walk->owed[walk->depth - 1] == 0) {
			walk->depth--;
		}
	} while (walk->depth > 0);
	return WALK_WHOLE;
}
