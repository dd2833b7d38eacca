#include "server/rpc/dispatch.h"

#include <sys/param.h>

#include "common/nearest.h"
#include "server/rpc/call.h"
#include "server/rpc/connection.h"

#define QUOTED_NAME_MAX 64

static const struct handler *const handler_lists[] = {
	session_handlers, batch_handlers,  status_handlers, clock_handlers,   trace_handlers,
	sound_handlers,   stream_handlers, voice_handlers,  bank_handlers,    listener_handlers,
	group_handlers,   music_handlers,  mix_handlers,    setting_handlers, ff8_handlers,
};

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

void dispatch_init(struct dispatch *dispatch) {
	for (size_t i = 0; i < COUNT_OF(handler_lists); i++) {
		for (const struct handler *handler = handler_lists[i]; handler->method; handler++) {
			struct span name = {(const uint8_t *)handler->method,
					    strlen(handler->method)};
			const struct method *method = method_find(handler->method, name.size);
			dispatch->routes[bucket_of(dispatch, name)] = (struct route){
				method, name.size, handler->run, args_rules_of(method->params)};
		}
	}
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

const struct route *dispatch_find(const struct dispatch *dispatch, struct span name,
				  struct fault *fault) {
	const struct route *route = &dispatch->routes[bucket_of(dispatch, name)];
	return route->method ? route : refuse_method(name, fault);
}

bool dispatch_run(struct call *call, const struct route *route, struct span params) {
	const struct method *method = route->method;
	struct wire wire = wire_over(params);
	struct args args;
	const struct args *outer_args = call->args;
	call->route = route;
	call->params = params;
	call->args = &args;
	bool done = false;
	if ((method->flags & METHOD_OPERATOR) && !client_is_operator(call->client)) {
		fault_set(&call->fault, FAULT_DENIED,
			  "only the operator may call this; join it with hello");
	} else if (args_read(&args, &route->rules, &wire, &call->fault)) {
		done = call_take_at(call, outer_args != NULL) && route->run(call);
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
	static const uint8_t empty_map = 0x80, nil = 0xc0;
	const struct route *route =
		dispatch_find(&call->server->dispatch, envelope->method, &call->fault);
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
	// `hello` decides for itself whose connection this is.
	if (!call->client && strcmp(route->method->name, "hello") != 0 &&
	    !call_found_client(call, NULL)) {
		return false;
	}
	return dispatch_run(call, route,
			    (struct span){wire->next, (size_t)(wire->end - wire->next)});
}

void dispatch_message(struct connection *connection, struct span message) {
	struct wire wire = wire_over(message);
	struct envelope envelope;
	struct call *call = NULL;
	struct fault fault;
	if (!read_envelope(&wire, &envelope)) {
		fault_set(&fault, FAULT_BAD_ARGUMENT,
			  "this is not MessagePack-RPC: expected [0, id, method, [map]] or "
			  "[2, method, [map]]");
	} else if (!(call = call_begin(connection, envelope.is_request, envelope.id))) {
		fault_no_memory(&fault);
	} else {
		call->method_name = envelope.method;
		call_end_handler(call, run_message(call, &envelope, &wire));
		return;
	}
	connection_refuse(connection, &fault);
}
