#include "client-lib/src/uploads.h"

#include "client-lib/base/pack.h"
#include "client-lib/base/value.h"

// A call of this size goes through the ring, if it fits.
#define RING_CALL_MIN (8 << 10)
// Pieces leave this much of the ring for such calls.
#define RING_HEADROOM (UPLOAD_RING_BYTES / 4)
// A socket that is called writable takes this much, and a frame's commands after it.
#define SOCKET_PIECE_BYTES (128 << 10)
#define NOTICE_BYTES_MAX 32
#define RETRY_NS NS_PER_MS
#define STALLED_NS (50 * NS_PER_MS)

struct upload {
	struct kept *kept;
	struct ffsnd_value left;
};

static size_t least(size_t one, size_t other) {
	return one < other ? one : other;
}

static uint64_t next_lap(uint64_t position) {
	return (position + UPLOAD_RING_BYTES - 1) / UPLOAD_RING_BYTES * UPLOAD_RING_BYTES;
}

static size_t to_ring_end(uint64_t position) {
	return UPLOAD_RING_BYTES - (size_t)(position % UPLOAD_RING_BYTES);
}

static size_t ring_room(struct uploads *uploads) {
	uint64_t released = uploads->ring->released;
	uploads->floor =
		released > uploads->floor && released <= uploads->head ? released : uploads->floor;
	// An empty ring starts again from the top, so that few of its pages become resident.
	if (uploads->floor >= uploads->head) {
		uploads->floor = uploads->head = next_lap(uploads->head);
	}
	return UPLOAD_RING_BYTES - (size_t)(uploads->head - uploads->floor);
}

bool uploads_fill_ring(struct uploads *uploads) {
	return ring_room(uploads) < UPLOAD_RING_BYTES / 2;
}

// The output has room reserved.
static void queue_place(struct uploads *uploads, struct transport *transport, enum upload_kind kind,
			size_t size) {
	pack_array(&transport->output, 3);
	pack_int(&transport->output, kind);
	pack_int(&transport->output, (int64_t)uploads->head);
	pack_int(&transport->output, (int64_t)size);
	uploads->head += size;
}

static bool queue_in_ring(struct uploads *uploads, struct transport *transport, uint32_t id,
			  const char *method, struct ffsnd_value params) {
	size_t most = ENVELOPE_BYTES_MAX + strlen(method) + params.size, room = ring_room(uploads);
	size_t skipped = most > to_ring_end(uploads->head) ? to_ring_end(uploads->head) : 0;
	if (skipped + most > room || !buffer_reserve(&transport->output, NOTICE_BYTES_MAX)) {
		return false;
	}
	uploads->head += skipped;
	struct buffer place = {uploads->ring->bytes + uploads->head % UPLOAD_RING_BYTES,
			       .room = most};
	transport_pack(transport, &place, id, method, params);
	queue_place(uploads, transport, UPLOAD_CALL, place.size);
	return true;
}

// The call goes with its other parameters, and the hole last.
static bool announce(struct uploads *uploads, struct transport *transport, uint32_t id,
		     const char *method, struct kept *kept, struct ffsnd_value data) {
	struct buffer params = {0};
	struct container map = map_begin(&params);
	for (struct cursor cursor = cursor_open(kept->value); cursor.left;) {
		struct ffsnd_value key = cursor_next(&cursor), value = cursor_next(&cursor);
		if (value_binary(value).data != data.data) {
			pack_value(container_add(&map), key);
			pack_value(&params, value);
		}
	}
	buffer_append(container_add(&map), UPLOAD_HOLE, UPLOAD_HOLE_SIZE);
	struct buffer *output = &transport->output;
	bool has_memory = !params.failed &&
			  buffer_reserve(&uploads->queue, sizeof(struct upload)) &&
			  buffer_reserve(output, NOTICE_BYTES_MAX + ENVELOPE_BYTES_MAX +
							 strlen(method) + params.size);
	if (has_memory) {
		pack_array(output, 2);
		pack_int(output, UPLOAD_ANNOUNCEMENT);
		pack_int(output, (int64_t)data.size);
		transport_pack(transport, output, id, method, buffer_value(&params));
		buffer_append(&uploads->queue, &(struct upload){kept_hold(kept), data},
			      sizeof(struct upload));
		uploads->bytes += data.size;
		uploads->due_ns = 1;
	}
	buffer_free(&params);
	return has_memory;
}

bool uploads_queue_call(struct uploads *uploads, struct transport *transport, uint32_t id,
			const char *method, struct ffsnd_value params, struct kept *kept) {
	if (kept && uploads->may_follow &&
	    upload_may_follow((struct span){(const uint8_t *)method, strlen(method)})) {
		struct ffsnd_value data = value_binary(ffsnd_value_get(kept->value, "data"));
		if (data.size && uploads->queue.size < UPLOADS_MAX * sizeof(struct upload) &&
		    uploads->bytes + data.size <= UPLOAD_BYTES_MAX) {
			return announce(uploads, transport, id, method, kept, data);
		}
	}
	// It waits for the calls before it, and the daemon reads nothing meanwhile.
	if (uploads->bytes && !strcmp(method, "quit") && !uploads_drain(uploads, transport)) {
		return false;
	}
	return (params.size >= RING_CALL_MIN && uploads->ring &&
		queue_in_ring(uploads, transport, id, method, params)) ||
	       transport_queue(transport, id, method, params);
}

// Gives how much it queued, which is at most `limit`.
static size_t queue_piece(struct uploads *uploads, struct transport *transport, size_t limit,
			  bool in_ring) {
	struct upload *upload = (struct upload *)(void *)uploads->queue.data;
	size_t size = least(upload->left.size, limit);
	if (in_ring) {
		size_t room = ring_room(uploads);
		size = least(least(size, to_ring_end(uploads->head)),
			     room > RING_HEADROOM ? room - RING_HEADROOM : 0);
	}
	struct buffer *output = &transport->output;
	if (!size || !buffer_reserve(output, NOTICE_BYTES_MAX + (in_ring ? 0 : size))) {
		return 0;
	}
	if (in_ring) {
		memcpy(uploads->ring->bytes + uploads->head % UPLOAD_RING_BYTES, upload->left.data,
		       size);
		queue_place(uploads, transport, UPLOAD_RING_PIECE, size);
	} else {
		pack_array(output, 2);
		pack_int(output, UPLOAD_PIECE);
		pack_binary(output, upload->left.data, size);
	}
	upload->left = (struct ffsnd_value){(const char *)upload->left.data + size,
					    upload->left.size - size};
	uploads->bytes -= size;
	if (!upload->left.size) {
		kept_release(upload->kept);
		buffer_take(&uploads->queue, sizeof(*upload));
	}
	return size;
}

bool uploads_continue(struct uploads *uploads, struct transport *transport, size_t budget) {
	if (!uploads->bytes) {
		return false;
	}
	if (!uploads->ring) {
		budget = !transport->output.size && transport_has_room(transport)
				 ? SOCKET_PIECE_BYTES
				 : 0;
	}
	size_t queued = 0, size = 1;
	while (uploads->bytes && size) {
		size = queue_piece(uploads, transport, budget - queued, uploads->ring);
		queued += size;
	}
	// Nothing announces room in the ring, so it is looked for: seldom, if the daemon hangs.
	int64_t time_ns = now_ns();
	uploads->progress_ns = queued ? time_ns : uploads->progress_ns;
	uploads->due_ns = time_ns;
	if (!queued) {
		uploads->due_ns +=
			time_ns - uploads->progress_ns < STALLED_NS ? RETRY_NS : STALLED_NS;
	}
	return queued;
}

bool uploads_drain(struct uploads *uploads, struct transport *transport) {
	while (uploads->bytes && queue_piece(uploads, transport, SOCKET_PIECE_BYTES, false)) {
	}
	return !uploads->bytes;
}

void uploads_clear(struct uploads *uploads) {
	struct upload *queue = (struct upload *)(void *)uploads->queue.data;
	for (size_t i = 0; i < uploads->queue.size / sizeof(*queue); i++) {
		kept_release(queue[i].kept);
	}
	buffer_free(&uploads->queue);
	*uploads = (struct uploads){0};
}
