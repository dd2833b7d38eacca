// bus.set, bus.duck and reverb.set.
#include "server/rpc/call.h"

static bool handle_bus_set(struct call *call) {
	const struct args *args = call->args;
	struct order *order = call_order(call, MIX_BUS);
	if (!order) {
		return false;
	}
	enum bus bus = args_unsigned(args, KEY_bus);
	order->command.ramp_frames = call_frames(call, KEY_ramp_ms);
	order->command.bus.bus = bus;
	params_read(&order->command.bus.params, args);
	params_merge(&call->client->state.buses[bus], &order->command.bus.params);
	return true;
}

static bool handle_bus_duck(struct call *call) {
	const struct args *args = call->args;
	enum bus bus = args_unsigned(args, KEY_bus), under = args_unsigned(args, KEY_under);
	if (bus == under) {
		return fault_set(&call->fault, FAULT_BAD_ARGUMENT,
				 "under: expected another bus than %s itself", bus_choices[bus]);
	}
	struct order *order = call_order(call, MIX_DUCK);
	if (!order) {
		return false;
	}
	struct duck_params *duck = &call->client->state.ducks[bus][under];
	*duck = duck->named ? *duck : duck_defaults;
	params_read(duck, args);
	duck->named = (UINT64_C(1) << DUCK_ROW_COUNT) - 1; // even a call that names none sets it up
	order->command.duck.bus = bus;
	order->command.duck.under = under;
	order->command.duck.gain = duck->gain;
	order->command.duck.attack_frames = server_frames(call->server, duck->attack_ms);
	order->command.duck.release_frames = server_frames(call->server, duck->release_ms);
	return true;
}

static bool handle_reverb_set(struct call *call) {
	const struct args *args = call->args;
	struct order *order = call_order(call, MIX_REVERB);
	if (!order) {
		return false;
	}
	order->command.reverb.unit = args_unsigned(args, KEY_unit);
	order->command.reverb.params = reverb_defaults;
	order->command.reverb.params.clear = args_boolean(args, KEY_clear);
	params_read(&order->command.reverb.params, args);
	return true;
}

const struct handler mix_handlers[] = {
	{"bus.set", handle_bus_set},
	{"bus.duck", handle_bus_duck},
	{"reverb.set", handle_reverb_set},
	{0},
};
