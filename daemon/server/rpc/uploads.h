// Receives bulk data from a library, through shared memory or in pieces. See protocol/upload.h.
//
// Nothing is read in the ring twice: bytes are copied out, and only the copy is looked at.
#ifndef FFSND_UPLOADS_H
#define FFSND_UPLOADS_H

#include "server/rpc/connection.h"
#include "server/state/shared_memory.h"

// NULL for want of memory.
struct uploads *uploads_create(void);
// Its `bytes` are NULL if the system gave none.
const struct shared_memory *uploads_ring(const struct uploads *uploads);
// Takes NULL. Calls whose data is incomplete fail.
void uploads_destroy(struct uploads *uploads);

// As dispatch_message(), but it also takes the messages that carry bulk data.
bool uploads_dispatch(struct connection *connection, struct span message, struct fault *fault);
// Copies a little more out of the ring. True if it did.
bool uploads_continue(struct uploads *uploads);
// No more pieces can come, so the calls that lack any fail. True if there were such.
bool uploads_abandon(struct uploads *uploads);

#endif
