// The batch method. Its calls run as one, so their commands are sent together or not at all.
#include "server/methods/handlers.h"

static bool run_one(struct call *call, struct span pair) {
	struct span params;
	const struct route *route = dispatch_read_pair(call, pair, &params);
	if (!route) {
		return false;
	}
	if (!(route->method->flags & METHOD_BATCH)) {
		return fault_set(&call->fault, FAULT_BAD_ARGUMENT,
				 "%s cannot be in a batch; expected a start, a set or a stop",
				 route->method->name);
	}
	return dispatch_run(call, route, params);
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
	struct rpc_request *request = request_of(call);
	struct span params = request->params;
	const struct method *running = request->running;
	bool accepted = run_all(call) && call_has_room(call);
	request->params = params;
	request->running = running;
	if (!accepted) {
		call->client->state = before;
	}
	return accepted;
}

const struct handler batch_handlers[] = {
	{"batch", handle_batch},
	{0},
};
