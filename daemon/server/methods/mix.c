// The methods bus.set, bus.duck and reverb.set.
#include "server/methods/handlers.h"

static bool handle_bus_set(struct call *call) {
	const struct args *args = call->args;
	struct command *command = call_command(call, MIX_BUS);
	if (!command) {
		return false;
	}
	enum bus bus = args_unsigned(args, KEY_bus);
	command->mix.ramp_frames = call_frames(call, KEY_ramp_ms);
	command->mix.bus.bus = bus;
	params_read(&command->mix.bus.params, args);
	params_merge(&call->client->state.buses[bus], &command->mix.bus.params);
	return true;
}

static bool handle_bus_duck(struct call *call) {
	const struct args *args = call->args;
	enum bus bus = args_unsigned(args, KEY_bus), under = args_unsigned(args, KEY_under);
	if (bus == under) {
		return fault_set(&call->fault, FAULT_BAD_ARGUMENT,
				 "under: expected another bus than %s itself", bus_choices[bus]);
	}
	struct command *command = call_command(call, MIX_DUCK);
	if (!command) {
		return false;
	}
	struct duck_params *duck = &call->client->state.ducks[bus][under];
	*duck = duck->named ? *duck : duck_defaults;
	params_read(duck, args);
	duck->named = (UINT64_C(1) << DUCK_ROW_COUNT) - 1; // even a call that names none sets it up
	command->mix.duck.bus = bus;
	command->mix.duck.under = under;
	command->mix.duck.gain = duck->gain;
	command->mix.duck.attack_frames = engine_frames(call->engine, duck->attack_ms);
	command->mix.duck.release_frames = engine_frames(call->engine, duck->release_ms);
	return true;
}

static bool handle_reverb_set(struct call *call) {
	const struct args *args = call->args;
	struct command *command = call_command(call, MIX_REVERB);
	if (!command) {
		return false;
	}
	command->mix.reverb.unit = args_unsigned(args, KEY_unit);
	command->mix.reverb.params = reverb_defaults;
	command->mix.reverb.params.clear = args_boolean(args, KEY_clear);
	params_read(&command->mix.reverb.params, args);
	return true;
}

const struct handler mix_handlers[] = {
	{"bus.set", handle_bus_set},
	{"bus.duck", handle_bus_duck},
	{"reverb.set", handle_reverb_set},
	{0},
};
