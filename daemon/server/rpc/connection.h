// One peer on the socket: bytes in, whole messages out, and the buffered output.
#ifndef FFSND_CONNECTION_H
#define FFSND_CONNECTION_H

#include <uv.h>

#include "common/list.h"
#include "protocol/pack.h"
#include "server/state/blob.h"
#include "server/state/client.h"

#define UNREAD_MAX ((size_t)4 << 20)

// What all connections share.
struct rpc {
	struct engine *engine;
	uv_pipe_t listener;
	struct dispatch *dispatch;
	struct list connections;
	unsigned connection_count;
	void (*last_closed)(struct rpc *rpc); // or NULL
	unsigned newcomers;                   // in this turn of the loop
	uint64_t last_refusal_second;
	size_t input_bytes; // held by all connections
	unsigned topics;    // that anyone subscribes to
	uint64_t lost_notices;
	struct pack event; // the one being built
	struct rpc_request *spare_request;
};

struct connection {
	struct rpc *rpc;
	struct list link;
	uv_pipe_t pipe;
	pid_t pid;
	struct peer_watch *watch;

	struct client *client; // NULL until its first message
	bool is_founder;
	unsigned topics;
	struct list requests;        // not yet complete, oldest first
	struct list lingering;       // those that later requests do not wait for
	struct rpc_request *blocker; // later messages wait for this one

	struct blob *input;
	size_t input_start, input_end;
	struct wire_walk walk;
	size_t read_ahead; // how far reading may run past the walk
	bool has_input;    // bytes have come that no turn has looked at
	bool is_reading, has_ended;

	uint64_t messages;       // calls so far
	struct receipt *receipt; // see sharing.h; or NULL
	struct uploads *uploads; // or NULL
	struct blob *assembled;  // holds the call being handled, unless `input` does
	int descriptors[3];      // go with the next write
	unsigned descriptor_count;

	struct pack output;
	msgpack_sbuffer writing; // the part that libuv has
	uv_write_t write;
	uint64_t lost; // events dropped since the last `overflow`
	bool is_deaf;  // a write failed; what it sent still counts
	bool is_closed;
};

#define connection_of(pointer) CONTAINER_OF(pointer, struct connection, link)

// Takes the listener's next connection, and gives its peer's user.
struct connection *connection_accept(struct rpc *rpc, uid_t *user);
void connection_start_reading(struct connection *connection);
// The next whole message, valid until the next call. An empty span means that more bytes are
// needed. Fails for input that is not MessagePack, or is past a limit.
bool connection_next_message(struct connection *connection, struct span *message,
			     struct fault *fault);
void connection_write(struct connection *connection);
// True if the peer has closed both directions, and not only its sending side.
bool connection_has_hung_up(struct connection *connection);
// Stops reading, and drops the input.
void connection_end_input(struct connection *connection);
void connection_destroy(struct connection *connection);
size_t connection_unread(const struct connection *connection);

#endif
