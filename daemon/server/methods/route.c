#include "server/methods/route.h"

#include "server/methods/handlers.h"
#include "server/methods/output.h"
#include "server/state/route_plan.h"
#include "server/state/setting_changes.h"
#include "server/state/speaker_plan.h"

static unsigned count_devices(const struct route_list *list) {
	unsigned count = 0;
	for (unsigned i = 0; i < list->count; i++) {
		unsigned first = 0;
		while (strcmp(list->routes[first].device, list->routes[i].device) != 0) {
			first++;
		}
		count += first == i;
	}
	return count;
}

static bool check_room(const struct settings *settings, const struct route_setting *route,
		       struct fault *fault) {
	struct route_list list;
	settings_list_routes(settings, &list);
	if (!route_list_set(&list, route)) {
		return fault_set(fault, FAULT_LIMIT, "there may be %d routes at most", ROUTES_MAX);
	}
	return count_devices(&list) < MIX_OUTPUTS ||
	       strcmp(route->device, OUTPUT_DEFAULT_DEVICE) == 0 ||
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
	struct route_setting route = {is_bus ? ROUTE_BUS : ROUTE_CLIENT};
	snprintf(route.name, sizeof(route.name), "%s",
		 args_name(args, is_bus ? KEY_bus : KEY_client).text);
	snprintf(route.device, sizeof(route.device), "%s", args_name(args, KEY_device).text);
	if (!output_check_device(call->engine, route.device, &call->fault)) {
		return fault_prefix(&call->fault, "device");
	}
	struct setting_layer changes = {.routes = {1, {route}}};
	return check_room(call->engine->settings, &route, &call->fault) &&
	       setting_change(call, &changes);
}

static void pack_route(struct engine *engine, const struct route_setting *route, const struct mix_snapshot *snapshot,
		       struct pack *pack) {
	unsigned index = route_plan_find(engine, route->device);
	struct routed_status status = output_routed(engine->out.output, index);
	const struct speaker_setup *setup =
		status.is_usable ? &engine->out.routed[index].setup : &engine->out.setup;
	pack_map(pack, NULL);
	pack_text(pack, "bus", route->kind == ROUTE_BUS ? route->name : NULL);
	pack_text(pack, "client", route->kind == ROUTE_CLIENT ? route->name : NULL);
	pack_text(pack, "device", route->device);
	pack_text(pack, "state", route_plan_state(engine, route->device));
	pack_text(pack, "layout", layout_name(setup->layout));
	pack_text(pack, "path", speaker_path_name(setup));
	pack_float(pack, "drift_ppm", status.ring.drift_ppm);
	pack_unsigned(pack, "dropouts", status.ring.dropouts);
	pack_float(pack, "peak", snapshot->outputs[index].peak);
	output_pack_limiter(engine, &snapshot->outputs[index], pack);
	pack_end(pack);
}

void route_pack_status(struct engine *engine, const struct mix_snapshot *snapshot, struct pack *pack) {
	struct route_list list;
	settings_list_routes(engine->settings, &list);
	pack_list(pack, "routes");
	for (unsigned i = 0; i < list.count; i++) {
		pack_route(engine, &list.routes[i], snapshot, pack);
	}
	pack_end(pack);
}

const struct handler route_handlers[] = {
	{"output.route", handle_route},
	{0},
};
