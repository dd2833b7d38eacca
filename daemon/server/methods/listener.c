// listener.set.
#include "server/rpc/call.h"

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

static uint32_t take_vector(const struct args *args, enum key key, float vector[3], uint32_t bit) {
	if (!args_has(args, key)) {
		return 0;
	}
	memcpy(vector, args->values[key].vector, sizeof(args->values[key].vector));
	return bit;
}

static bool handle_set(struct call *call) {
	const struct args *args = call->args;
	struct listener_params *known = &call->client->state.listener, params = *known;
	params.named = take_vector(args, KEY_position, params.position, LISTENER_POSITION) |
		       take_vector(args, KEY_velocity, params.velocity, LISTENER_VELOCITY) |
		       take_vector(args, KEY_forward, params.forward, LISTENER_FORWARD) |
		       take_vector(args, KEY_up, params.up, LISTENER_UP);
	params.named |= args_take_float(args, KEY_rolloff, &params.rolloff) * LISTENER_ROLLOFF;
	params.named |= args_take_float(args, KEY_doppler, &params.doppler) * LISTENER_DOPPLER;
	params.named |= args_take_float(args, KEY_metres_per_unit, &params.metres_per_unit) *
			LISTENER_METRES_PER_UNIT;
	params.named |= args_take_boolean(args, KEY_right_handed, &params.right_handed) *
			LISTENER_RIGHT_HANDED;
	if (are_parallel(params.forward, params.up)) {
		return fault_set(&call->fault, FAULT_BAD_ARGUMENT,
				 "forward: expected a direction that is not parallel to up");
	}
	struct order *order = call_order(call, MIX_LISTENER);
	if (!order) {
		return false;
	}
	order->command.ramp_frames = call_frames(call, KEY_ramp_ms);
	order->command.listener = params;
	params.named |= known->named;
	*known = params;
	return true;
}

const struct handler listener_handlers[] = {
	{"listener.set", handle_set},
	{0},
};
