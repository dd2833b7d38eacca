// batch: its calls run as one, so their orders are sent together or not at all.
#include "server/rpc/call.h"

static bool run_one(struct call *call, struct span pair) {
	static const uint8_t empty_map = 0x80, nil = 0xc0;
	struct wire wire = wire_over(pair);
	union wire_value list, name;
	if (wire_read(&wire, &list) != WIRE_LIST || list.count < 1 || list.count > 2 ||
	    wire_read(&wire, &name) != WIRE_TEXT) {
		return fault_set(&call->fault, FAULT_BAD_ARGUMENT, "expected [method, map]");
	}
	const struct route *route = dispatch_find(&call->server->dispatch, name.span, &call->fault);
	if (!route) {
		return false;
	}
	if (!(route->method->flags & METHOD_BATCH)) {
		return fault_set(&call->fault, FAULT_BAD_ARGUMENT,
				 "%s cannot be in a batch; expected a start, a set or a stop",
				 route->method->name);
	}
	bool has_params = list.count == 2 && *wire.next != nil;
	return dispatch_run(call, route,
			    has_params ? wire_skip(&wire) : (struct span){&empty_map, 1});
}

static bool run_all(struct call *call) {
	struct arg_list calls = call->args->values[KEY_calls].list;
	struct pack *result = call_result(call);
	pack_list(result, "results");
	for (uint32_t i = 0; i < calls.count; i++) {
		pack_map(result, NULL);
		if (!run_one(call, wire_skip(&calls.items))) {
			return fault_prefix(&call->fault, "calls[%u]", i);
		}
		pack_end(result);
	}
	pack_end(result);
	return true;
}

static bool handle_batch(struct call *call) {
	struct client_state before = call->client->state;
	struct span params = call->params;
	bool accepted = run_all(call) && call_has_room(call);
	call->params = params;
	if (!accepted) {
		call->client->state = before;
	}
	return accepted;
}

const struct handler batch_handlers[] = {
	{"batch", handle_batch},
	{0},
};
