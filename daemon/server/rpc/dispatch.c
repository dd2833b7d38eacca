#include "server/rpc/dispatch.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "common/nearest.h"

#define QUOTED_NAME_MAX 64

struct dispatch {
	struct route routes[2 * METHODS_MAX]; // a hash table
};

static const uint8_t empty_map = 0x80, nil = 0xc0;

// The bucket that holds the name, or the empty one where it belongs.
static inline size_t bucket_of(const struct dispatch *dispatch, struct span name) {
	size_t bucket =
		name.size ? name.size * 29 + name.bytes[0] + 7UL * name.bytes[name.size - 1] : 0;
	for (;; bucket++) {
		bucket %= COUNT_OF(dispatch->routes);
		const struct route *route = &dispatch->routes[bucket];
		if (!route->method || span_spells(name, route->method->name, route->name_length)) {
			return bucket;
		}
	}
}

struct dispatch *dispatch_create(const struct handler *const *lists) {
	struct dispatch *dispatch = calloc(1, sizeof(*dispatch));
	for (; dispatch && *lists; lists++) {
		for (const struct handler *handler = *lists; handler->method; handler++) {
			struct span name = {(const uint8_t *)handler->method,
					    strlen(handler->method)};
			const struct method *method = method_find(handler->method, name.size);
			dispatch->routes[bucket_of(dispatch, name)] = (struct route){
				method, name.size, handler, args_rules_of(method->params)};
		}
	}
	return dispatch;
}

__attribute__((cold)) static const struct route *refuse_method(struct span name,
							       struct fault *fault) {
	struct nearest nearest = nearest_begin((const char *)name.bytes, name.size);
	for (size_t i = 0; method_at(i); i++) {
		nearest_offer(&nearest, method_at(i)->name);
	}
	fault_set(fault, FAULT_UNKNOWN_METHOD, "%.*s: no such method; the nearest is %s",
		  (int)MIN(name.size, QUOTED_NAME_MAX), name.bytes, nearest.best);
	return NULL;
}

static const struct route *find_route(struct call *call, struct span name) {
	const struct dispatch *dispatch = call->engine->rpc->dispatch;
	const struct route *route = &dispatch->routes[bucket_of(dispatch, name)];
	return route->method ? route : refuse_method(name, &call->fault);
}

const struct route *dispatch_read_pair(struct call *call, struct span pair, struct span *params) {
	struct wire wire = wire_over(pair);
	union wire_value list, name;
	if (wire_read(&wire, &list) != WIRE_LIST || list.count < 1 || list.count > 2 ||
	    wire_read(&wire, &name) != WIRE_TEXT) {
		fault_set(&call->fault, FAULT_BAD_ARGUMENT, "expected [method, map]");
		return NULL;
	}
	*params = list.count == 2 && *wire.next != nil ? wire_skip(&wire)
						       : (struct span){&empty_map, 1};
	return find_route(call, name.span);
}

static bool take_at(struct call *call, bool in_batch) {
	if (!args_has(call->args, KEY_at)) {
		return true;
	}
	if (args_has(call->args, KEY_on)) {
		return fault_set(&call->fault, FAULT_BAD_ARGUMENT,
				 "on: expected it or at, not both");
	}
	call->at = (uint64_t)(int64_t)args_number(call->args, KEY_at);
	return !in_batch || fault_set(&call->fault, FAULT_BAD_ARGUMENT,
				      "at: belongs on the batch, not on its calls");
}

bool dispatch_run(struct call *call, const struct route *route, struct span params) {
	const struct method *method = route->method;
	struct wire wire = wire_over(params);
	struct args args;
	const struct args *outer_args = call->args;
	request_of(call)->running = method;
	request_of(call)->params = params;
	call->args = &args;
	bool done = false;
	if ((method->flags & METHOD_OPERATOR) && !client_is_operator(call->client)) {
		fault_set(&call->fault, FAULT_DENIED,
			  "only the operator may call this; join it with hello");
	} else if (args_read(&args, &route->rules, &wire, &call->fault)) {
		done = take_at(call, outer_args != NULL) && route->handler->run(call);
	}
	call->args = outer_args;
	return done || fault_prefix(&call->fault, "%s", method->name);
}

struct envelope {
	bool is_request;
	uint32_t id;
	struct span method;
	uint32_t param_count;
};

static bool read_envelope(struct wire *wire, struct envelope *envelope) {
	union wire_value list, kind, id = {0}, method, params;
	wire_read(wire, &list);
	if (wire_read(wire, &kind) != WIRE_INTEGER) {
		return false;
	}
	bool is_request = kind.integer == MESSAGE_REQUEST;
	if ((!is_request && kind.integer != MESSAGE_NOTIFICATION) ||
	    list.count != 3U + is_request || (is_request && wire_read(wire, &id) != WIRE_INTEGER) ||
	    id.integer < 0 || id.integer > UINT32_MAX || wire_read(wire, &method) != WIRE_TEXT ||
	    wire_read(wire, &params) != WIRE_LIST) {
		return false;
	}
	*envelope = (struct envelope){is_request, (uint32_t)id.integer, method.span, params.count};
	return true;
}

static bool run_message(struct call *call, const struct envelope *envelope, struct wire *wire) {
	const struct route *route = find_route(call, envelope->method);
	if (!route) {
		return false;
	}
	call->method = route->method;
	if (envelope->param_count > 1) {
		return fault_set(&call->fault, FAULT_BAD_ARGUMENT,
				 "%s: expected one map of parameters, and got %u values",
				 route->method->name, envelope->param_count);
	}
	if (envelope->param_count == 0 || *wire->next == nil) {
		*wire = wire_over((struct span){&empty_map, 1});
	}
	if (!call->client && !route->handler->chooses_client &&
	    !call_found_client(call, NULL, NULL)) {
		return false;
	}
	return dispatch_run(call, route,
			    (struct span){wire->next, (size_t)(wire->end - wire->next)});
}

bool dispatch_message(struct connection *connection, struct span message, struct fault *fault) {
	struct wire wire = wire_over(message);
	struct envelope envelope;
	if (!read_envelope(&wire, &envelope)) {
		return fault_set(fault, FAULT_BAD_ARGUMENT,
				 "this is not MessagePack-RPC: expected [0, id, method, [map]] or "
				 "[2, method, [map]]");
	}
	struct rpc_request *request = request_begin(connection, envelope.is_request, envelope.id);
	if (!request) {
		return fault_no_memory(fault);
	}
	request->method_name = envelope.method;
	request_end_handler(request, run_message(&request->call, &envelope, &wire));
	return true;
}
