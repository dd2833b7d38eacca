// Sends bulk data so that it does not stand in front of commands. See protocol/upload.h.
#ifndef FFSND_LIBRARY_UPLOADS_H
#define FFSND_LIBRARY_UPLOADS_H

#include "client-lib/base/kept.h"
#include "client-lib/base/transport.h"
#include "protocol/upload.h"

// All zeros sends everything inside its call.
struct uploads {
	bool may_follow;          // the daemon takes data after its call
	struct upload_ring *ring; // or NULL
	uint64_t head, floor;     // positions: of the next byte; and one that is known to be free
	struct buffer queue;      // struct upload
	size_t bytes;             // in the queue
	int64_t due_ns;           // when to go on with it
	int64_t progress_ns;
};

// As transport_queue(). If `kept` holds the parameters, their `data` may follow the call.
bool uploads_queue_call(struct uploads *uploads, struct transport *transport, uint32_t id,
			const char *method, struct ffsnd_value params, struct kept *kept);
// Queues about that much of the data, if there is room for it. False if there was none.
bool uploads_continue(struct uploads *uploads, struct transport *transport, size_t budget);
// Queues all of it now, so that what comes next is behind it. False for want of memory.
bool uploads_drain(struct uploads *uploads, struct transport *transport);
// Whether more than half of the ring is in use.
bool uploads_fill_ring(struct uploads *uploads);
// Forgets the data and the ring.
void uploads_clear(struct uploads *uploads);

static inline int64_t uploads_due_ns(const struct uploads *uploads) {
	return uploads->bytes ? uploads->due_ns : NEVER;
}

#endif
