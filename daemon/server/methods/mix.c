// The methods bus.create, bus.set, bus.duck and reverb.set.
#include "server/methods/handlers.h"
#include "server/state/bus.h"
#include "server/state/route_plan.h"

static bool handle_bus_create(struct call *call) {
	if (!bus_create(call)) {
		return false;
	}
	route_plan_place(call->client);
	return true;
}

static bool handle_bus_set(struct call *call) {
	enum bus bus = 0;
	struct command *command =
		bus_read(call, KEY_bus, &bus) ? call_command(call, MIX_BUS) : NULL;
	if (!command) {
		return false;
	}
	struct bus_params *params = &command->mix.bus.params;
	command->mix.ramp_frames = call_frames(call, KEY_ramp_ms);
	command->mix.bus.bus = bus;
	command->mix.bus.rank = call->client->id;
	params_read(params, call->args);
	if (params->named & BUS_CUTOFFS &&
	    !mix_client_prepare_insert(call->client->mix, bus, call->engine->rate)) {
		return fault_no_memory(&call->fault);
	}
	params_merge(&call->client->state.buses[bus], params);
	return true;
}

// NULL if the pair is new and there is no room for it.
static struct duck_params *find_duck(struct client_state *state, enum bus bus, enum bus under) {
	for (struct client_duck *duck = state->ducks; duck < state->ducks + DUCKINGS_MAX; duck++) {
		if (duck == state->ducks + state->duck_count) {
			*duck = (struct client_duck){bus, under, duck_defaults};
			state->duck_count++;
		}
		if (duck->bus == bus && duck->under == under) {
			return &duck->params;
		}
	}
	return NULL;
}

static bool handle_bus_duck(struct call *call) {
	enum bus bus = 0, under = 0;
	if (!bus_read(call, KEY_bus, &bus) || !bus_read(call, KEY_under, &under)) {
		return false;
	}
	if (bus == under) {
		return fault_set(&call->fault, FAULT_BAD_ARGUMENT,
				 "under: expected another bus than %s itself",
				 bus_name(call->client, bus));
	}
	struct command *command = call_command(call, MIX_DUCK);
	if (!command) {
		return false;
	}
	struct duck_params *duck = find_duck(&call->client->state, bus, under);
	if (!duck) {
		return fault_set(&call->fault, FAULT_LIMIT,
				 "a client may duck %d pairs of buses at most", DUCKINGS_MAX);
	}
	params_read(duck, call->args);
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
	{"bus.create", handle_bus_create},
	{"bus.set", handle_bus_set},
	{"bus.duck", handle_bus_duck},
	{"reverb.set", handle_reverb_set},
	{0},
};
