// bus.set, bus.duck and reverb.set.
#include "server/rpc/call.h"

static bool handle_bus_set(struct call *call) {
	const struct args *args = call->args;
	struct order *order = call_order(call, MIX_BUS);
	if (!order) {
		return false;
	}
	enum bus bus = args_unsigned(args, KEY_bus);
	struct bus_params *known = &call->client->state.buses[bus];
	uint32_t named = args_take_float(args, KEY_gain, &known->gain) * BUS_GAIN |
			 args_take_boolean(args, KEY_paused, &known->paused) * BUS_PAUSED |
			 args_take_boolean(args, KEY_mono, &known->mono) * BUS_MONO |
			 args_take_boolean(args, KEY_blocked, &known->blocked) * BUS_BLOCKED;
	known->named |= named;
	order->command.ramp_frames = call_frames(call, KEY_ramp_ms);
	order->command.bus.bus = bus;
	order->command.bus.params = *known;
	order->command.bus.params.named = named;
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
	struct duck *duck = &call->client->state.ducks[bus][under];
	if (!duck->is_set || args_has(args, KEY_gain)) {
		duck->gain = (float)args_number(args, KEY_gain);
	}
	if (!duck->is_set || args_has(args, KEY_attack_ms)) {
		duck->attack_ms = args_number(args, KEY_attack_ms);
	}
	if (!duck->is_set || args_has(args, KEY_release_ms)) {
		duck->release_ms = args_number(args, KEY_release_ms);
	}
	duck->is_set = true;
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
	order->command.reverb.params = (struct reverb_params){
		.named = args_has(args, KEY_preset) * REVERB_PRESET |
			 args_has(args, KEY_gain) * REVERB_GAIN |
			 args_has(args, KEY_delay) * REVERB_DELAY |
			 args_has(args, KEY_feedback) * REVERB_FEEDBACK |
			 args_has(args, KEY_decay_ms) * REVERB_DECAY,
		.preset = args_unsigned(args, KEY_preset),
		.gain = (float)args_number(args, KEY_gain),
		.delay = args_unsigned(args, KEY_delay),
		.feedback = args_unsigned(args, KEY_feedback),
		.decay_ms = (float)args_number(args, KEY_decay_ms),
		.clear = args_boolean(args, KEY_clear),
	};
	return true;
}

const struct handler mix_handlers[] = {
	{"bus.set", handle_bus_set},
	{"bus.duck", handle_bus_duck},
	{"reverb.set", handle_reverb_set},
	{0},
};
