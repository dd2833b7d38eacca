#include "server/state/route_plan.h"

#include "server/state/bus.h"
#include "server/state/speaker_plan.h"

unsigned route_plan_find(const struct engine *engine, const char *device) {
	for (unsigned index = MAIN_OUTPUT + 1; index < MIX_OUTPUTS; index++) {
		if (strcmp(engine->out.routed[index].name, device) == 0) {
			return index;
		}
	}
	return MAIN_OUTPUT;
}

static bool is_main_device(const struct engine *engine, const char *device) {
	return strcmp(device, engine->out.device.name) == 0;
}

const char *route_plan_state(const struct engine *engine, const char *device) {
	struct routed_status status =
		output_routed(engine->out.output, route_plan_find(engine, device));
	return is_main_device(engine, device) ? "main"
	       : status.is_diverted           ? "diverted"
	       : status.is_usable             ? "playing"
	       : *status.device.name          ? "waiting"
					      : "absent";
}

const struct speaker_setup *route_plan_setup(const struct client *client) {
	unsigned index = client->outputs[BUS_MASTER];
	return index == MAIN_OUTPUT ? &client->out->setup : &client->out->routed[index].setup;
}

const struct speaker_setup *route_plan_setup_of_device(struct engine *engine, const char *device) {
	if (strcmp(device, speaker_plan_owner(engine)) == 0) {
		return &engine->out.setup;
	}
	unsigned index = *device ? route_plan_find(engine, device) : MAIN_OUTPUT;
	return index == MAIN_OUTPUT ? NULL : &engine->out.routed[index].setup;
}

static unsigned output_of_bus(const struct client *client, enum bus bus, unsigned parent_output) {
	const struct engine *engine = client->engine;
	const char *device = bus == BUS_MASTER ? settings_route(engine->settings, SCOPE_CLIENT,
								client->name.text)
					       : NULL;
	device = device ? device
			: settings_route(engine->settings, SCOPE_BUS, bus_name(client, bus));
	if (!device) {
		return parent_output;
	}
	unsigned index = route_plan_find(engine, device);
	return engine->out.routed[index].is_usable ? index : MAIN_OUTPUT;
}

void route_plan_place(struct client *client) {
	struct mix_route route = {client->mix};
	for (enum bus bus = 0; bus < client->bus_count; bus++) {
		route.outputs[bus] =
			output_of_bus(client, bus, route.outputs[bus_parent(client, bus)]);
	}
	// The mixer must not hear of a client again after its MIX_LEAVE.
	if (!client->has_left &&
	    memcmp(route.outputs, client->outputs, sizeof(route.outputs)) != 0) {
		memcpy(client->outputs, route.outputs, sizeof(route.outputs));
		client->engine->last_route_serial = engine_serial(client->engine);
		struct command *command = command_create_or_die(client->engine, NULL, MIX_ROUTE);
		command->mix.route = route;
		command_send(command);
	}
}

bool route_plan_was_used_since(const struct engine *engine, uint64_t serial) {
	static const uint8_t all_main[BUSES_MAX];
	bool was_used = engine->last_route_serial > serial;
	list_for_each(link, &engine->clients) {
		const struct client *client = CONTAINER_OF(link, struct client, link);
		was_used |= memcmp(client->outputs, all_main, sizeof(all_main)) != 0;
	}
	return was_used;
}

static void assign(struct engine *engine, unsigned index, const char *device) {
	struct routed_output *routed = &engine->out.routed[index];
	if (!output_route_to(engine->out.output, index, device)) {
		log_error("nothing is routed to %s: out of memory", device);
		return;
	}
	*routed = (struct routed_output){.setup = routed->setup};
	snprintf(routed->name, sizeof(routed->name), "%s", device ? device : "");
}

static bool has_route_to(const struct settings *settings, const char *name) {
	struct setting_key key = {0};
	const char *device = NULL;
	while ((device = settings_next_route(settings, &key)) && strcmp(device, name) != 0) {
	}
	return device;
}

// The main device needs no second stream.
static void assign_outputs(struct engine *engine) {
	for (unsigned index = MAIN_OUTPUT + 1; index < MIX_OUTPUTS; index++) {
		const char *device = engine->out.routed[index].name;
		if (*device &&
		    (!has_route_to(engine->settings, device) || is_main_device(engine, device))) {
			assign(engine, index, NULL);
		}
	}
	struct setting_key key = {0};
	for (const char *device = NULL; (device = settings_next_route(engine->settings, &key));) {
		unsigned spare = route_plan_find(engine, "");
		if (spare && !route_plan_find(engine, device) && !is_main_device(engine, device)) {
			assign(engine, spare, device);
		}
	}
}

static void log_state(struct engine *engine, struct routed_output *routed) {
	const char *state = route_plan_state(engine, routed->name);
	if (state == routed->logged_state) {
		return;
	}
	routed->logged_state = state;
	if (strcmp(state, "playing") == 0) {
		log_info("routed device %s plays, in layout %s", routed->name,
			 layout_name(routed->setup.layout));
	} else if (routed->is_usable) {
		log_warning("the stream for %s is linked to another sink", routed->name);
	} else {
		log_warning("routed device %s is %s, so its sound plays on the main one",
			    routed->name, strcmp(state, "absent") == 0 ? "absent" : "not running");
	}
}

// Gives true if it lacks an HRTF.
static bool set_up(struct engine *engine, unsigned index, const struct output_device *device) {
	struct speaker_choice choice;
	speaker_choice_make(&choice, &(struct speaker_facts){.settings = engine->settings,
							     .kind = engine->output_kind,
							     .device = device,
							     .owner = device->name,
							     .hrtfs = &engine->hrtfs});
	struct routed_output *routed = &engine->out.routed[index];
	if (!speaker_plan_is_same(&choice.setup, &routed->setup)) {
		struct command *command = command_create_or_die(engine, NULL, MIX_ROUTED_SETUP);
		command->mix.routed.output = index;
		command->mix.routed.setup = routed->setup = choice.setup;
		command_send(command);
	}
	output_wire(engine->out.output, index, &choice.device.wiring);
	return choice.lacks_hrtf && !engine->hrtfs.fault.code;
}

bool route_plan_update(struct engine *engine) {
	bool lacks_hrtf = false;
	assign_outputs(engine);
	for (unsigned index = MAIN_OUTPUT + 1; index < MIX_OUTPUTS; index++) {
		struct routed_output *routed = &engine->out.routed[index];
		struct routed_status status = output_routed(engine->out.output, index);
		routed->is_usable = status.is_usable;
		if (*status.device.name) {
			lacks_hrtf |= set_up(engine, index, &status.device);
		}
		if (*routed->name) {
			log_state(engine, routed);
		}
	}
	list_for_each(link, &engine->clients) {
		route_plan_place(CONTAINER_OF(link, struct client, link));
	}
	// At once, because the mixer may be about to run again.
	if (engine->out.unsent) {
		commands_exchange(&engine->out);
	}
	return lacks_hrtf;
}
