#include "server/methods/route.h"

#include "server/methods/handlers.h"
#include "server/methods/output.h"
#include "server/state/route_plan.h"
#include "server/state/setting_changes.h"
#include "server/state/speaker_plan.h"

#define ROUTES_MAX 32

// Counts what there would be with `route` in place of any other for its bus or client.
static bool check_room(const struct settings *settings, struct setting_key route,
		       const char *device, struct fault *fault) {
	const char *devices[MIX_OUTPUTS] = {device};
	unsigned route_count = 1, device_count = 1;
	struct setting_key key = {0};
	for (const char *other = NULL; (other = settings_next_route(settings, &key));) {
		if (key.scope == route.scope && strcmp(key.owner, route.owner) == 0) {
			continue;
		}
		unsigned first = 0;
		while (first < device_count && strcmp(devices[first], other) != 0) {
			first++;
		}
		if (first == device_count && device_count < MIX_OUTPUTS) {
			devices[device_count++] = other;
		}
		route_count++;
	}
	if (route_count > ROUTES_MAX) {
		return fault_set(fault, FAULT_LIMIT, "there may be %d routes at most", ROUTES_MAX);
	}
	return device_count < MIX_OUTPUTS ||
	       fault_set(fault, FAULT_LIMIT, "device: routes may name %d devices at most",
			 MIX_OUTPUTS - 1);
}

static bool handle_route(struct call *call) {
	const struct args *args = call->args;
	bool is_bus = args_has(args, KEY_bus);
	if (is_bus == args_has(args, KEY_client)) {
		return fault_set(&call->fault, FAULT_BAD_ARGUMENT, "expected bus or client%s",
				 is_bus ? ", not both" : "");
	}
	struct name owner = args_name(args, is_bus ? KEY_bus : KEY_client), device;
	enum setting_scope scope = is_bus ? SCOPE_BUS : SCOPE_CLIENT;
	struct setting_key key = {SETTING_ROUTE, scope, setting_owner_name(scope, owner.text)};
	if (!setting_check_owner(owner.text, &call->fault)) {
		return fault_prefix(&call->fault, "%s", setting_scope_name(key.scope));
	}
	struct setting_layer changes = {0};
	bool is_accepted = output_read_device(call, KEY_device, "device", &device) &&
			   (strcmp(device.text, OUTPUT_DEFAULT_DEVICE) == 0 ||
			    check_room(call->engine->settings, key, device.text, &call->fault)) &&
			   layer_parse(&changes, key, device.text, NULL, &call->fault) &&
			   setting_change(call, &changes);
	layer_release(&changes);
	return is_accepted;
}

static void pack_route(struct engine *engine, struct setting_key key, const char *device,
		       const struct mix_snapshot *snapshot, struct pack *pack) {
	unsigned index = route_plan_find(engine, device);
	struct routed_status status = output_routed(engine->out.output, index);
	const struct speaker_setup *setup =
		status.is_usable ? &engine->out.routed[index].setup : &engine->out.setup;
	pack_map(pack, NULL);
	pack_text(pack, "bus", key.scope == SCOPE_BUS ? key.owner : NULL);
	pack_text(pack, "client", key.scope == SCOPE_CLIENT ? key.owner : NULL);
	pack_text(pack, "device", device);
	pack_text(pack, "state", route_plan_state(engine, device));
	output_pack_layout(setup, pack);
	pack_text(pack, "path", speaker_path_name(setup));
	output_pack_calibration(engine, device, pack);
	pack_float(pack, "drift_ppm", status.ring.drift_ppm);
	pack_unsigned(pack, "dropouts", status.ring.dropouts);
	pack_float(pack, "peak", snapshot->outputs[index].peak);
	output_pack_limiter(engine, &snapshot->outputs[index], pack);
	pack_end(pack);
}

void route_pack_status(struct engine *engine, const struct mix_snapshot *snapshot,
		       struct pack *pack) {
	struct setting_key key = {0};
	pack_list(pack, "routes");
	for (const char *device = NULL; (device = settings_next_route(engine->settings, &key));) {
		pack_route(engine, key, device, snapshot, pack);
	}
	pack_end(pack);
}

const struct handler route_handlers[] = {
	{"output.route", handle_route},
	{0},
};
