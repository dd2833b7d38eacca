// One peer on the socket: bytes in, messages out, and the bounds on both.
#ifndef FFSND_CONNECTION_H
#define FFSND_CONNECTION_H

#include <uv.h>

#include "common/list.h"
#include "protocol/pack.h"
#include "server/state/blob.h"

#define CONNECTIONS_MAX 64
#define UNREAD_MAX ((size_t)4 << 20)

struct connection {
	struct server *server;
	struct list link;
	uv_pipe_t pipe;
	pid_t pid;
	struct peer_watch *watch;

	struct client *client; // NULL until its first message
	bool is_founder;
	unsigned topics;
	struct list calls;     // not yet answered, oldest first
	struct list lingering; // those that later calls do not wait for
	struct call *blocker;  // later messages wait for this one

	struct blob *input;
	size_t input_start, input_end;
	struct wire_walk walk;
	size_t read_ahead; // how far reading may run past the walk
	bool has_input;    // bytes have come that no turn has looked at
	bool is_reading, has_ended;

	struct pack output;
	msgpack_sbuffer writing; // the part that libuv has
	uv_write_t write;
	uint64_t lost; // events dropped since the last `overflow`
	bool is_deaf;  // a write failed; what it sent still counts
	bool is_closed;
};

void connection_accept(struct server *server);
// Dispatches a few messages. True if it could go on at once.
bool connection_take_turn(struct connection *connection);
// Writes what it can, and frees the connection if it was closed. True if that made more work.
bool connection_flush(struct connection *connection);

// Its client leaves with it, if it founded one.
void connection_close(struct connection *connection);
// The same, after an `error` event that says why.
void connection_refuse(struct connection *connection, const struct fault *fault);

size_t connection_unread(const struct connection *connection);

#endif
