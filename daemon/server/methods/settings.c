// The operator's calls that are saved: volumes and the output.
#include "common/nearest.h"
#include "server/rpc/call.h"
#include "server/state/setting_changes.h"

static void take_number(struct setting_layer *changes, enum setting setting,
			const struct args *args, enum key key) {
	if (args_has(args, key)) {
		layer_set_number(changes, setting, args_number(args, key));
	}
}

static void take_by_speaker(struct setting_layer *changes, enum setting first,
			    const struct args *args, enum key key) {
	const struct speaker_values *map = &args->values[key].speakers;
	for (enum speaker speaker = 0; args_has(args, key) && speaker < SPEAKER_COUNT; speaker++) {
		if (map->named & SPEAKER_BIT(speaker)) {
			layer_set_number(changes, first + speaker, map->values[speaker]);
		}
	}
}

static bool set_volume(struct call *call) {
	struct setting_layer changes = {0};
	enum bus bus = args_unsigned(call->args, KEY_bus);
	take_number(&changes, SETTING_VOLUME + bus, call->args, KEY_gain);
	take_number(&changes, SETTING_MUTE + bus, call->args, KEY_mute);
	return setting_change(call, &changes);
}

// A typing slip must not be saved. With no list to go by, any name will do.
static bool check_device(struct server *server, const char *name, struct fault *fault) {
	struct output_device devices[OUTPUT_DEVICES_MAX];
	size_t count = output_list(server->output, devices);
	struct nearest nearest = nearest_begin(name, strlen(name));
	nearest_offer(&nearest, OUTPUT_DEFAULT_DEVICE);
	for (size_t i = 0; i < count; i++) {
		nearest_offer(&nearest, devices[i].name);
	}
	return count == 0 || strcmp(name, nearest.best) == 0 ||
	       fault_set(fault, FAULT_NOT_FOUND, "\"%s\" is not in output.list; the nearest is %s",
			 name, nearest.best);
}

static bool take_device(struct setting_layer *changes, struct call *call) {
	struct name name = args_name(call->args, KEY_device);
	return !args_has(call->args, KEY_device) ||
	       (layer_parse(changes, SETTING_DEVICE, name.text, NULL, &call->fault) &&
		check_device(call->server, name.text, &call->fault)) ||
	       fault_prefix(&call->fault, "device");
}

static bool set_output(struct call *call) {
	const struct args *args = call->args;
	struct setting_layer changes = {0};
	take_number(&changes, SETTING_LAYOUT, args, KEY_layout);
	take_number(&changes, SETTING_UPMIX, args, KEY_upmix);
	take_number(&changes, SETTING_CROSSOVER_HZ, args, KEY_crossover_hz);
	take_by_speaker(&changes, SETTING_TRIM_DB, args, KEY_trim_db);
	take_by_speaker(&changes, SETTING_DELAY_MS, args, KEY_delay_ms);
	if (args_has(args, KEY_disabled)) {
		layer_set_number(&changes, SETTING_DISABLED, args->values[KEY_disabled].choices);
	}
	return take_device(&changes, call) && setting_change(call, &changes);
}

static bool list_outputs(struct call *call) {
	struct output_device devices[OUTPUT_DEVICES_MAX];
	size_t count = output_list(call->server->output, devices);
	struct pack *result = call_result(call);
	pack_list(result, "devices");
	for (size_t i = 0; i < count; i++) {
		pack_map(result, NULL);
		speaker_plan_pack_device(&devices[i], result);
		pack_end(result);
	}
	pack_end(result);
	return true;
}

static bool reset_settings(struct call *call) {
	return setting_change(call, NULL);
}

const struct handler setting_handlers[] = {
	{"volume.set", set_volume},
	{"output.set", set_output},
	{"output.list", list_outputs},
	{"settings.reset", reset_settings},
	{0},
};
