#include "server/state/bus.h"

#include "common/nearest.h"

const char *bus_name(const struct client *client, enum bus bus) {
	return bus < BUS_COUNT ? bus_choices[bus]
			       : client->created_buses[bus - BUS_COUNT].name.text;
}

enum bus bus_parent(const struct client *client, enum bus bus) {
	return bus < BUS_COUNT ? BUS_MASTER : client->created_buses[bus - BUS_COUNT].parent;
}

static bool find(const struct client *client, struct span name, enum bus *bus) {
	for (*bus = 0; *bus < client->bus_count; (*bus)++) {
		const char *known = bus_name(client, *bus);
		if (span_spells(name, known, strlen(known))) {
			return true;
		}
	}
	return false;
}

static bool refuse_unknown(struct call *call, enum key key) {
	const struct param *param = call->args->params;
	while (param->key != key) {
		param++;
	}
	char expected[128];
	param_explain(param, expected, sizeof(expected));
	struct name name = args_name(call->args, key);
	struct nearest nearest = nearest_begin(name.text, strlen(name.text));
	for (enum bus bus = 0; bus < call->client->bus_count; bus++) {
		nearest_offer(&nearest, bus_name(call->client, bus));
	}
	return fault_set(&call->fault, FAULT_BAD_ARGUMENT,
			 "%s: expected %s; got \"%.64s\", and the nearest is \"%.64s\"",
			 param->name, expected, name.text, nearest.best);
}

bool bus_read(struct call *call, enum key key, enum bus *bus) {
	if (!args_has(call->args, key)) {
		*bus = (unsigned)args_default(call->args, key);
		return true;
	}
	return find(call->client, call->args->values[key].span, bus) || refuse_unknown(call, key);
}

// True if the parent named is the bus to be created, or one below it.
static bool is_own_ancestor(const struct call *call) {
	const struct args *args = call->args;
	struct name name = args_name(args, KEY_bus), parent = args_name(args, KEY_parent);
	enum bus above = BUS_MASTER;
	if (args_has(args, KEY_parent) &&
	    find(call->client, args->values[KEY_parent].span, &above)) {
		while (above != BUS_MASTER &&
		       strcmp(bus_name(call->client, above), name.text) != 0) {
			above = bus_parent(call->client, above);
		}
		return above != BUS_MASTER;
	}
	return strcmp(parent.text, name.text) == 0;
}

bool bus_create(struct call *call) {
	struct client *client = call->client;
	struct name name = args_name(call->args, KEY_bus);
	enum bus bus = 0, parent = 0;
	bool exists = find(client, call->args->values[KEY_bus].span, &bus);
	if (exists && bus < BUS_COUNT) {
		return fault_set(&call->fault, FAULT_BAD_ARGUMENT,
				 "bus: %s is a standard bus; expected a new name", name.text);
	}
	if (is_own_ancestor(call)) {
		return fault_set(&call->fault, FAULT_BAD_ARGUMENT,
				 "parent: \"%s\" would be its own ancestor", name.text);
	}
	if (!bus_read(call, KEY_parent, &parent)) {
		return false;
	}
	if (exists) {
		return !args_has(call->args, KEY_parent) || parent == bus_parent(client, bus) ||
		       fault_set(&call->fault, FAULT_BAD_ARGUMENT,
				 "parent: \"%s\" is below \"%s\", and a bus cannot be moved",
				 name.text, bus_name(client, bus_parent(client, bus)));
	}
	if (client->bus_count == BUSES_MAX) {
		return fault_set(&call->fault, FAULT_LIMIT, "a client may create %d buses at most",
				 CREATED_BUSES_MAX);
	}
	struct command *command = call_command(call, MIX_BUS_CREATE);
	// The name must not be taken unless the mixer is certain to hear of it.
	if (!command || !commands_check_room(client, call->command_count, false, &call->fault)) {
		return false;
	}
	command->mix.parent = parent;
	client->created_buses[client->bus_count++ - BUS_COUNT] = (struct created_bus){name, parent};
	return true;
}
