// The listener.set method.
#include "server/methods/handlers.h"

// The sine of the angle between them.
#define PARALLEL_BELOW 1e-6

static bool are_parallel(const float a[3], const float b[3]) {
	double cross = 0, length_a = 0, length_b = 0;
	for (int i = 0; i < 3; i++) {
		int next = (i + 1) % 3;
		double part = (double)a[i] * b[next] - (double)a[next] * b[i];
		cross += part * part;
		length_a += (double)a[i] * a[i];
		length_b += (double)b[i] * b[i];
	}
	return cross <= PARALLEL_BELOW * PARALLEL_BELOW * length_a * length_b;
}

static bool handle_set(struct call *call) {
	struct listener_params *known = &call->client->state.listener, params = *known;
	params_read(&params, call->args);
	if (are_parallel(params.forward, params.up)) {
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
