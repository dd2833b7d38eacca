// A call that came as a message: its parameters, its result and its answer.
// Handlers get the `struct call` inside, and use the call_ functions here as well.
#ifndef FFSND_RPC_REQUEST_H
#define FFSND_RPC_REQUEST_H

#include "server/rpc/connection.h"
#include "server/state/pending.h"

struct rpc_request {
	struct connection *connection; // NULL once it has closed
	struct list link;              // in the connection's requests
	bool wants_answer;             // false for a notification, and once it has been answered
	bool holds_client;
	uint32_t id;
	uint64_t number; // among its connection's messages, from 1
	void (*on_turn)(struct call *call);

	// Only while the handler runs. Inside a batch, the last two are the inner call's.
	struct span method_name, params;
	const struct method *running;

	struct pack result;
	struct call call;
};

static inline struct rpc_request *request_of(const struct call *call) {
	return CONTAINER_OF(call, struct rpc_request, call);
}

// For handlers.

// The open map that the result's fields go into.
struct pack *call_result(struct call *call);
// Keeps the running handler's method and parameters past its return.
bool call_keep(struct call *call, struct creating_call *kept);
// Where a part of the message lies in what call_keep() has just kept.
const uint8_t *call_kept(const struct call *call, const struct creating_call *kept,
			 struct span part);
// The parameter `key`, a duration, in frames.
uint64_t call_frames(const struct call *call, enum key key);
// The parameter `on`.
enum mix_cue call_cue(const struct call *call);
struct loop_request call_loop_points(const struct call *call);
bool call_found_client(struct call *call, const char *name, const struct private_options *own);

// Waits, and calls `on_turn` once the connection's earlier calls are complete. It must resume.
void call_wait_for_turn(struct call *call, enum wait wait, void (*on_turn)(struct call *call));
bool call_is_first(const struct call *call);
// From now on, later calls do not wait for this one.
void call_linger(struct call *call);

// For dispatch and the socket.

struct rpc_request *request_begin(struct connection *connection, bool wants_answer, uint32_t id);
void request_end_handler(struct rpc_request *request, bool succeeded);
// True if the oldest request was waiting for its turn.
bool request_give_turn(struct connection *connection);
// The calls carry on, unanswered.
void request_orphan_all(struct connection *connection);
void request_free_spare(struct rpc *rpc);

#endif
