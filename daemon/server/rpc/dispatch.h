// Finds each message's handler, and checks its parameters on the way.
#ifndef FFSND_DISPATCH_H
#define FFSND_DISPATCH_H

#include "protocol/args.h"

struct call;
struct connection;

// Returns false with `call->fault` set; dispatch puts the method's name before the message.
typedef bool handler_function(struct call *call);

struct handler {
	const char *method; // NULL ends a list
	handler_function *run;
};

// One list for each file of handlers.
extern const struct handler ff8_handlers[];
extern const struct handler session_handlers[], batch_handlers[], status_handlers[],
	clock_handlers[], trace_handlers[], sound_handlers[], stream_handlers[], voice_handlers[],
	bank_handlers[], group_handlers[], listener_handlers[], music_handlers[], mix_handlers[],
	setting_handlers[];

struct route {
	const struct method *method; // NULL for an empty bucket
	size_t name_length;
	handler_function *run;
	struct args_rules rules;
};

struct dispatch {
	struct route routes[2 * METHODS_MAX]; // a hash table
};

void dispatch_init(struct dispatch *dispatch);
// NULL, with the fault set, when there is no such method.
const struct route *dispatch_find(const struct dispatch *dispatch, struct span name,
				  struct fault *fault);

// `message` is one whole MessagePack list.
void dispatch_message(struct connection *connection, struct span message);
// Reads a map of parameters and runs the route's handler on them, as part of `call`.
bool dispatch_run(struct call *call, const struct route *route, struct span params);

#endif
