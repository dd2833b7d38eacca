// One request or notification, from its handler to its answer.
//
// A handler reads `args`, makes orders with call_order() and writes fields into call_result().
// If it fails, its orders are discarded. If it needs a worker or the mixer's reply, it calls
// call_wait(), and call_resume() when that is over; its orders wait at a gate meanwhile.
// The calls of a batch all run as one `struct call`.
#ifndef FFSND_CALL_H
#define FFSND_CALL_H

#include "server/server.h"
#include "server/state/blob.h"
#include "server/state/client.h"

struct call {
	struct server *server;
	struct client *client;
	struct connection *connection; // NULL once it has closed
	struct list link;              // in the connection's calls
	const struct method *method;
	bool is_request;
	uint32_t id;

	// Only while the handler runs.
	struct span method_name, params; // inside a batch, `params` is the inner call's
	const struct route *route;
	const struct args *args;

	uint64_t at;
	struct command_chain commands;
	unsigned command_count;
	uint64_t gate;

	unsigned waits;
	bool needs_result; // the answer comes only when the waits are over
	bool is_answered, has_failed;
	void (*on_turn)(struct call *call);
	uint64_t frames_left; // of a clock.advance
	struct list advance_link;
	struct command_log *command_log;
	struct list precedence_link;
	bool is_held; // one of its waits is for the calls before it there

	struct pack result;
	struct fault fault;
};

// For handlers.

// The open map that the result's fields go into.
struct pack *call_result(struct call *call);
// An order that is sent if the call succeeds, with the call's `at`. NULL with the fault set.
struct command *call_command(struct call *call, enum mix_op op);
// Keeps the running handler's method and parameters past its return.
bool call_keep(struct call *call, struct creating_call *creating_call);
// Where a part of the message lies in what call_keep() has just kept.
const uint8_t *call_kept(const struct call *call, const struct creating_call *creating_call,
			 struct span part);
// The parameter `key`, a duration, in frames.
uint64_t call_frames(const struct call *call, enum key key);
struct loop_request call_loop_points(const struct call *call);
// Fails with `limit` if the client may not have this call waiting as well.
bool call_has_room(struct call *call);
bool call_found_client(struct call *call, const char *name);

enum wait {
	WAIT_FOR_DATA,   // the answer goes out at once; a later fault becomes an `error` event
	WAIT_FOR_RESULT, // the answer waits too
	WAIT_BLOCKING,   // and so do the connection's later messages
};
void call_wait(struct call *call, enum wait wait);
// `fault` is NULL after success. The call may be gone afterwards.
void call_resume(struct call *call, const struct fault *fault);
// Waits, and calls `on_turn` once the connection's earlier calls are complete. It must resume.
void call_wait_for_turn(struct call *call, enum wait wait, void (*on_turn)(struct call *call));
bool call_is_first(const struct call *call);
// From now on, later calls do not wait for this one.
void call_linger(struct call *call);

// For dispatch and connections.

struct call *call_begin(struct connection *connection, bool is_request, uint32_t id);
bool call_take_at(struct call *call, bool in_batch);
void call_end_handler(struct call *call, bool succeeded);
// True if the oldest call was waiting for its turn.
bool call_give_turn(struct connection *connection);
// The calls carry on, unanswered.
void call_orphan_all(struct connection *connection);
void call_release_spare(struct server *server);

#endif
