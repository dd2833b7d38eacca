#include "server/rpc/uploads.h"

#include <sys/param.h>

#include "protocol/upload.h"
#include "server/rpc/dispatch.h"

// What is copied between two turns of messages: about 50 microseconds' worth.
#define SLICE_BYTES (64 << 10)
#define PIECES_MAX 65536

// A part of a call's data that is yet to be filled.
struct gap {
	struct list link;
	struct blob *blob;
	size_t offset, size;
	uint64_t position; // of its bytes in the ring, once it is a piece
};

struct uploads {
	struct shared_memory memory;
	size_t announced;    // the size of the next call's data, or 0
	struct list awaited; // a gap for each call whose pieces have not all come
	struct list pieces;  // gaps whose bytes are in the ring
	size_t awaited_count, awaited_bytes, piece_count, piece_bytes;
	uint64_t reached; // the position after the last that a message named
};

#define gap_of(pointer) CONTAINER_OF(pointer, struct gap, link)

struct uploads *uploads_create(void) {
	struct uploads *uploads = calloc(1, sizeof(*uploads));
	if (uploads) {
		list_init(&uploads->awaited);
		list_init(&uploads->pieces);
		shared_memory_create(&uploads->memory, "ffsnd-upload", sizeof(struct upload_ring),
				     true);
	}
	return uploads;
}

const struct shared_memory *uploads_ring(const struct uploads *uploads) {
	return &uploads->memory;
}

static const uint8_t *ring_at(const struct uploads *uploads, uint64_t position) {
	const struct upload_ring *ring = uploads->memory.bytes;
	return ring->bytes + position % UPLOAD_RING_BYTES;
}

// The analyser follows neither list_remove() nor a blob's count of users.
// NOLINTBEGIN(clang-analyzer-unix.Malloc)
static void release_ring(const struct uploads *uploads) {
	struct upload_ring *ring = uploads->memory.bytes;
	ring->released = list_empty(&uploads->pieces) ? uploads->reached
						      : gap_of(uploads->pieces.next)->position;
}

static void gap_free(struct gap *gap) {
	list_remove(&gap->link);
	blob_release(gap->blob);
	free(gap);
}

static void fill(struct blob *blob, size_t offset, const uint8_t *bytes, size_t size) {
	memcpy(blob->bytes + offset, bytes, size);
	blob->missing -= size;
	if (!blob->missing) {
		blob_complete(blob);
	}
}

bool uploads_continue(struct uploads *uploads) {
	size_t budget = SLICE_BYTES;
	list_for_each(link, &uploads->pieces) {
		struct gap *piece = gap_of(link);
		size_t size = MIN(piece->size, budget);
		fill(piece->blob, piece->offset, ring_at(uploads, piece->position), size);
		piece->offset += size;
		piece->position += size;
		piece->size -= size;
		uploads->piece_bytes -= size;
		if (!piece->size) {
			uploads->piece_count--;
			gap_free(piece);
		}
		if (!(budget -= size)) {
			break;
		}
	}
	if (budget < SLICE_BYTES) {
		release_ring(uploads);
	}
	return budget < SLICE_BYTES;
}

bool uploads_abandon(struct uploads *uploads) {
	bool had_any = !list_empty(&uploads->awaited);
	while (had_any && uploads_continue(uploads)) {
	}
	list_for_each(link, &uploads->awaited) {
		gap_of(link)->blob->is_abandoned = true;
		blob_complete(gap_of(link)->blob);
		gap_free(gap_of(link));
	}
	uploads->awaited_count = uploads->awaited_bytes = 0;
	return had_any;
}

void uploads_destroy(struct uploads *uploads) {
	if (uploads) {
		while (uploads_continue(uploads)) {
		}
		uploads_abandon(uploads);
		shared_memory_release(&uploads->memory);
		free(uploads);
	}
}

static bool refuse(struct fault *fault, const char *expected) {
	return fault_set(fault, FAULT_BAD_ARGUMENT, "bulk data: expected %s", expected);
}

static bool read_count(struct wire *wire, uint64_t *count) {
	union wire_value value;
	bool is_count = wire_read(wire, &value) == WIRE_INTEGER && value.integer >= 0;
	*count = is_count ? (uint64_t)value.integer : 0;
	return is_count;
}

static bool read_place(struct uploads *uploads, struct wire *wire, uint64_t *position,
		       uint64_t *size, struct fault *fault) {
	if (!read_count(wire, position) || !read_count(wire, size) || !uploads->memory.bytes ||
	    !*size || *size > UPLOAD_RING_BYTES - *position % UPLOAD_RING_BYTES) {
		refuse(fault, "a position and a size that lie in the shared memory");
		return false;
	}
	uploads->reached = *position + *size;
	return true;
}

static bool dispatch_blob(struct connection *connection, struct blob *blob, struct fault *fault) {
	connection->assembled = blob;
	bool done = dispatch_message(connection, (struct span){blob->bytes, blob->capacity}, fault);
	connection->assembled = NULL;
	return done;
}

static bool take_call(struct connection *connection, struct wire *wire, struct fault *fault) {
	struct uploads *uploads = connection->uploads;
	uint64_t position = 0, size = 0;
	if (!read_place(uploads, wire, &position, &size, fault)) {
		return false;
	}
	struct blob *blob = kept_bytes_copy((struct span){ring_at(uploads, position), size}).blob;
	if (!blob) {
		return fault_no_memory(fault);
	}
	release_ring(uploads);
	struct wire_walk walk = {0};
	bool is_whole = wire_walk(&walk, (struct span){blob->bytes, size}, fault) == WALK_WHOLE &&
			walk.size == size;
	bool done = is_whole ? dispatch_blob(connection, blob, fault)
			     : refuse(fault, "one whole message in the shared memory");
	blob_release(blob);
	return done;
}

static bool take_announcement(struct connection *connection, struct wire *wire,
			      struct fault *fault) {
	struct uploads *uploads = connection->uploads;
	uint64_t size = 0;
	// There the pieces would wait behind the call that waits for them.
	if (connection->rpc->engine->manual_clock) {
		return refuse(fault, "it inside its call, on a manual clock");
	}
	if (!read_count(wire, &size) || !size || size > MESSAGE_BYTES_MAX) {
		return refuse(fault, "a size from 1 byte to 64 MiB");
	}
	if (uploads->awaited_count == UPLOADS_MAX ||
	    uploads->awaited_bytes + size > UPLOAD_BYTES_MAX) {
		return refuse(fault, "at most 4,096 calls and 1 GiB to be outstanding");
	}
	uploads->announced = size;
	return true;
}

// Bytes that come later must not be able to change what has been checked.
static bool ends_with_hole(struct span message) {
	struct wire wire = wire_over(message);
	union wire_value list, method, params, map;
	if (wire_read(&wire, &list) != WIRE_LIST || list.count < 3) {
		return false;
	}
	for (uint32_t i = 2; i < list.count; i++) {
		wire_skip(&wire);
	}
	if (wire_read(&wire, &method) != WIRE_TEXT || !upload_may_follow(method.span) ||
	    wire_read(&wire, &params) != WIRE_LIST || params.count != 1 ||
	    wire_read(&wire, &map) != WIRE_MAP) {
		return false;
	}
	for (uint32_t i = 2; i < 2 * map.count; i++) {
		wire_skip(&wire);
	}
	return span_spells((struct span){wire.next, (size_t)(wire.end - wire.next)}, UPLOAD_HOLE,
			   UPLOAD_HOLE_SIZE);
}

static bool take_announced(struct connection *connection, struct span message,
			   struct fault *fault) {
	struct uploads *uploads = connection->uploads;
	size_t size = uploads->announced;
	uploads->announced = 0;
	if (!ends_with_hole(message)) {
		return refuse(fault, "a load or a start of music that ends with empty data");
	}
	struct gap *gap = malloc(sizeof(*gap));
	struct blob *blob = gap ? calloc(1, sizeof(*blob) + message.size + size) : NULL;
	if (!blob) {
		free(gap);
		return fault_no_memory(fault);
	}
	*blob = (struct blob){1, message.size + size, size};
	uint32_t length = htobe32((uint32_t)size);
	memcpy(blob->bytes, message.bytes, message.size);
	memcpy(blob->bytes + message.size - sizeof(length), &length, sizeof(length));
	*gap = (struct gap){.blob = blob, .offset = message.size, .size = size};
	list_append(&uploads->awaited, &gap->link);
	uploads->awaited_count++;
	uploads->awaited_bytes += size;
	return dispatch_blob(connection, blob, fault);
}

// Takes the first bytes off the oldest gap, and gives where they go. The blob is NULL on failure,
// and is otherwise the caller's to release.
static struct gap split_gap(struct uploads *uploads, size_t size, struct fault *fault) {
	struct gap *gap = list_empty(&uploads->awaited) ? NULL : gap_of(uploads->awaited.next);
	if (!gap || !size || size > gap->size) {
		refuse(fault, "a piece of what was announced");
		return (struct gap){0};
	}
	struct gap part = {.blob = blob_hold(gap->blob), .offset = gap->offset, .size = size};
	gap->offset += size;
	gap->size -= size;
	uploads->awaited_bytes -= size;
	if (!gap->size) {
		uploads->awaited_count--;
		gap_free(gap);
	}
	return part;
}

static bool take_ring_piece(struct uploads *uploads, struct wire *wire, struct fault *fault) {
	uint64_t position = 0, size = 0;
	if (!read_place(uploads, wire, &position, &size, fault)) {
		return false;
	}
	if (uploads->piece_count == PIECES_MAX || uploads->piece_bytes + size > UPLOAD_RING_BYTES) {
		return refuse(fault, "no more pieces than the shared memory holds");
	}
	struct gap *piece = malloc(sizeof(*piece));
	if (!piece) {
		return fault_no_memory(fault);
	}
	*piece = split_gap(uploads, size, fault);
	if (!piece->blob) {
		free(piece);
		return false;
	}
	piece->position = position;
	list_append(&uploads->pieces, &piece->link);
	uploads->piece_count++;
	uploads->piece_bytes += size;
	return true;
}

static bool take_piece(struct uploads *uploads, struct wire *wire, struct fault *fault) {
	union wire_value bytes;
	size_t size = wire_read(wire, &bytes) == WIRE_BYTES ? bytes.span.size : 0;
	struct gap piece = split_gap(uploads, size, fault);
	if (!piece.blob) {
		return false;
	}
	fill(piece.blob, piece.offset, bytes.span.bytes, size);
	blob_release(piece.blob);
	return true;
}
// NOLINTEND(clang-analyzer-unix.Malloc)

bool uploads_dispatch(struct connection *connection, struct span message, struct fault *fault) {
	if (!connection->uploads) {
		return dispatch_message(connection, message, fault);
	}
	if (connection->uploads->announced) {
		return take_announced(connection, message, fault);
	}
	// A short list, and a small number.
	bool has_kind = message.size > 2 && message.bytes[0] >> 4 == 0x9;
	struct wire rest = {message.bytes + MIN(message.size, 2), message.bytes + message.size};
	switch (has_kind ? message.bytes[1] : MESSAGE_REQUEST) {
	case UPLOAD_CALL:
		return take_call(connection, &rest, fault);
	case UPLOAD_ANNOUNCEMENT:
		return take_announcement(connection, &rest, fault);
	case UPLOAD_RING_PIECE:
		return take_ring_piece(connection->uploads, &rest, fault);
	case UPLOAD_PIECE:
		return take_piece(connection->uploads, &rest, fault);
	default:
		return dispatch_message(connection, message, fault);
	}
}
