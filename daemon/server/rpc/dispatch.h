// Finds each message's handler, and checks its parameters on the way.
#ifndef FFSND_RPC_DISPATCH_H
#define FFSND_RPC_DISPATCH_H

#include "server/rpc/request.h"

// Returns false with `call->fault` set; dispatch puts the method's name before the message.
typedef bool handler_function(struct call *call);

struct handler {
	const char *method; // NULL ends a list
	handler_function *run;
	bool chooses_client; // otherwise a connection's first message founds one
};

struct route {
	const struct method *method; // NULL for an empty bucket
	size_t name_length;
	const struct handler *handler;
	struct args_rules rules;
};

// The caller frees it.
struct dispatch *dispatch_create(const struct handler *const *lists);
// `message` is one whole MessagePack list. Fails if it is not MessagePack-RPC.
bool dispatch_message(struct connection *connection, struct span message, struct fault *fault);

// For a handler that runs other calls as part of its own. Reads one [method, map] pair.
const struct route *dispatch_read_pair(struct call *call, struct span pair, struct span *params);
// Checks the parameters and runs the handler. Only an outermost call may have `at`.
bool dispatch_run(struct call *call, const struct route *route, struct span params);

#endif
