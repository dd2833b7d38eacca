// One request or notification, from its handler until all that it asked for is done.
//
// A handler reads `args` and makes commands with call_command(). They are sent together if it
// succeeds, and discarded if it fails. The calls of a batch all run as one `struct call`.
#ifndef FFSND_STATE_CALL_H
#define FFSND_STATE_CALL_H

#include <string.h>

#include "server/state/command.h"

struct job;

// Each includes the one before.
enum wait {
	WAIT_FOR_DATA,   // the answer goes out at once; a later fault becomes an `error` event
	WAIT_FOR_RESULT, // the answer waits too
	WAIT_BLOCKING,   // and so do the connection's later messages
};

struct call {
	struct engine *engine;
	struct client *client;
	const struct method *method;
	const struct args *args; // only while the handler runs
	uint64_t at;
	struct command *commands, *last_command;
	unsigned command_count;

	unsigned waits;
	enum wait strongest_wait;
	bool has_failed;
	bool answers_late; // so if it fails, its client expects no endings
	void (*on_complete)(struct call *call);
	void *note; // the observer's

	// Only pending.c changes these.
	bool is_pending, is_sent, is_awaited, is_held;
	uint64_t serial;
	struct list pending_link, index_link;
	struct list followers, follower_link;
	struct job *held_job;

	struct fault fault;
};

// The handler is its first wait. `on_complete` is the last thing that happens to the call.
static inline void call_init(struct call *call, struct engine *engine, struct client *client,
			     void (*on_complete)(struct call *call)) {
	memset(call, 0, offsetof(struct call, serial)); // the rest is set before it is read
	call->engine = engine;
	call->client = client;
	call->waits = 1;
	call->on_complete = on_complete;
}

// A command with the call's `at`. NULL with the fault set.
static inline struct command *call_command(struct call *call, enum mix_op op) {
	struct command *command = command_create(call->engine, call->client, op);
	if (!command) {
		fault_no_memory(&call->fault);
		return NULL;
	}
	command->mix.at = call->at;
	*(call->commands ? &call->last_command->next : &call->commands) = command;
	call->last_command = command;
	call->command_count++;
	return command;
}

// The call needs a worker or the mixer's reply. Call call_resume() when that is over.
static inline void call_wait(struct call *call, enum wait wait) {
	call->waits++;
	call->strongest_wait = wait > call->strongest_wait ? wait : call->strongest_wait;
}

// Every decision that depends on what the mixer has reported so far must pass through this.
static inline double call_choose(struct call *call, enum choice kind, double own) {
	return call->engine->observer->choose(call, kind, own);
}

#endif
