// The socket and its two buffers, behind one descriptor that outlives any connection.
#ifndef FFSND_TRANSPORT_H
#define FFSND_TRANSPORT_H

#include "client-lib/base/buffer.h"
#include "common/clock.h"
#include "protocol/wire.h"

#define NEVER INT64_MAX

// Commands that may be unsent; stops may take as much again.
#define UNSENT_BYTES_MAX (1 << 20)

#define ENVELOPE_BYTES_MAX 16
#define DESCRIPTORS_MAX 3

struct transport {
	int epoll, timer;
	int socket;          // -1 when closed
	struct fifos *fifos; // on Windows, in place of those
	struct buffer input, output;
	uint64_t sent;                    // bytes, on this connection
	uint64_t send_limit;              // `sent` goes no further for now
	uint64_t messages;                // calls queued, on this connection
	int descriptors[DESCRIPTORS_MAX]; // received, oldest first
	unsigned descriptor_count;
	bool wants_room;
	int64_t alarm_ns;
};

// These three return 0 or an errno value, which is ECONNRESET when the daemon has closed.
int transport_init(struct transport *transport);
int transport_open(struct transport *transport, const char *path);
int transport_write(struct transport *transport);

// Reads once. Returns how many bytes came, or a negative errno value.
long transport_read(struct transport *transport);
// Sleeps until there is something to read or write, or a signal; with no socket, to the deadline.
// False once past the deadline.
bool transport_wait(struct transport *transport, int64_t deadline_ns);
// The oldest descriptor that came with what was read, for the caller to close; or -1.
int transport_take_descriptor(struct transport *transport);
// Whether the socket is nearly empty.
bool transport_has_room(const struct transport *transport);
// Makes the descriptor readable from then on.
void transport_set_alarm(struct transport *transport, int64_t time_ns);
void transport_close(struct transport *transport);
void transport_finish(struct transport *transport);

// Queues a request, or with an id of 0 a notification. False for want of memory.
bool transport_queue(struct transport *transport, uint32_t id, const char *method,
		     struct ffsnd_value params);

// The same into `output`, which has room for it.
void transport_pack(struct transport *transport, struct buffer *output, uint32_t id,
		    const char *method, struct ffsnd_value params);

// How many bytes will have been sent when all that is queued has.
static inline uint64_t transport_end(const struct transport *transport) {
	return transport->sent + transport->output.size;
}

// How many of the queued bytes may be written now.
static inline size_t transport_sendable(const struct transport *transport) {
	uint64_t end = transport_end(transport), limit = transport->send_limit;
	return limit > transport->sent ? (end < limit ? end : limit) - transport->sent : 0;
}

// Forgets the bytes of a connection that has closed.
static inline void transport_reset(struct transport *transport) {
	transport->sent = transport->messages = 0;
	transport->send_limit = UINT64_MAX;
	transport->wants_room = false;
	buffer_clear(&transport->input);
	buffer_clear(&transport->output);
}

#endif
