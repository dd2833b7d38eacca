// The listener.set method.
#include "common/directions.h"
#include "server/methods/handlers.h"
#include "server/state/client_moves.h"

static bool handle_set(struct call *call) {
	struct listener_params *known = client_listener(call->client), params = *known;
	params_read(&params, call->args);
	if (directions_are_parallel(params.forward, params.up)) {
		return fault_set(&call->fault, FAULT_BAD_ARGUMENT,
				 "forward: expected a direction that is not parallel to up");
	}
	struct command *command = call_command(call, MIX_LISTENER);
	if (!command) {
		return false;
	}
	command->mix.ramp_frames = call_frames(call, KEY_ramp_ms);
	command->mix.listener = params;
	params_merge(known, &params);
	return true;
}

const struct handler listener_handlers[] = {
	{"listener.set", handle_set},
	{0},
};
