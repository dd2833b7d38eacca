#include "server/methods/settings.h"

#include <argz.h>

#include "server/methods/handlers.h"
#include "server/state/setting_changes.h"
#include "server/state/speaker_plan.h"

static struct setting_key key_for(const char *client, enum setting setting) {
	return (struct setting_key){setting, client ? SCOPE_CLIENT : SCOPE_ALL, client};
}

// Of everyone, or with a name those that are set for these clients.
static void pack_volumes(struct pack *pack, const struct settings *settings, const char *client) {
	for (enum bus bus = 0; bus < BUS_COUNT; bus++) {
		struct setting_key gain = key_for(client, SETTING_VOLUME + bus);
		struct setting_key mute = key_for(client, SETTING_MUTE + bus);
		if (!client || settings_source(settings, gain) != SOURCE_DEFAULT ||
		    settings_source(settings, mute) != SOURCE_DEFAULT) {
			pack_map(pack, bus_choices[bus]);
			pack_float(pack, "gain", (float)settings_get(settings, gain).number);
			pack_boolean(pack, "mute", settings_get(settings, mute).number != 0);
			pack_end(pack);
		}
	}
}

static void pack_setting(struct pack *pack, const struct settings *settings, const char *name,
			 struct setting_key key) {
	char value[PATH_MAX];
	setting_format(key.setting, settings_get(settings, key), value);
	pack_map(pack, name);
	pack_text(pack, "value", value);
	pack_text(pack, "source", settings_source_name(settings_source(settings, key)));
	pack_end(pack);
}

static void pack_own_settings(struct pack *pack, const struct settings *settings,
			      enum setting_scope scope, const char *owner) {
	for (enum setting setting = 0; setting < SETTING_COUNT; setting++) {
		struct setting_key key = {setting, scope, owner};
		if (layer_find(&settings->layers[settings_source(settings, key)], key)) {
			pack_setting(pack, settings, setting_path(key).text, key);
		}
	}
}

// Those of the device in use go by their plain names.
static void pack_settings(struct pack *pack, const struct settings *settings, const char *device) {
	for (enum setting setting = 0; setting < SETTING_COUNT; setting++) {
		if (setting_has_scope(setting, SCOPE_ALL)) {
			pack_setting(pack, settings, setting_name(setting).full,
				     setting_key_on(device, setting));
		}
	}
	for (enum setting_scope scope = SCOPE_DEVICE; scope < SCOPE_COUNT; scope++) {
		for (const char *owner = NULL;
		     (owner = settings_next_owner(settings, scope, owner));) {
			if (scope != SCOPE_DEVICE || strcmp(owner, device) != 0) {
				pack_own_settings(pack, settings, scope, owner);
			}
		}
	}
}

void settings_pack_status(const struct engine *engine, struct pack *pack) {
	const struct settings *settings = engine->settings;
	pack_map(pack, "volumes");
	pack_volumes(pack, settings, NULL);
	pack_end(pack);
	pack_map(pack, "client_volumes");
	for (const char *name = NULL; (name = settings_next_owner(settings, SCOPE_CLIENT, name));) {
		pack_map(pack, name);
		pack_volumes(pack, settings, name);
		pack_end(pack);
	}
	pack_end(pack);
	pack_map(pack, "settings");
	pack_settings(pack, settings, speaker_plan_owner(engine));
	pack_end(pack);
	pack_list(pack, "settings_errors");
	for (const char *error = NULL; (error = settings_next_error(settings, error));) {
		pack_text(pack, NULL, error);
	}
	pack_end(pack);
}

void settings_pack_files(const struct settings *settings, struct pack *pack) {
	const struct text_list *files = &settings->config_files;
	const char *last = NULL;
	pack_list(pack, "configs");
	for (const char *file = NULL; (file = argz_next(files->bytes, files->size, file));
	     last = file) {
		pack_text(pack, NULL, file);
	}
	pack_end(pack);
	pack_text(pack, "config", last);
	pack_text(pack, "saved", *settings->saved_path ? settings->saved_path : NULL);
}

static bool take_volume(struct setting_layer *changes, struct call *call, const char *client) {
	const struct args *args = call->args;
	enum bus bus = args_unsigned(args, KEY_bus);
	bool is_step = args_has(args, KEY_step_db);
	if (is_step && args_has(args, KEY_gain)) {
		return fault_set(&call->fault, FAULT_BAD_ARGUMENT,
				 "expected gain or step_db, not both");
	}
	if (client && !setting_check_owner(client, &call->fault)) {
		return fault_prefix(&call->fault, "client");
	}
	struct setting_entry gain = {key_for(client, SETTING_VOLUME + bus),
				     {args_number(args, is_step ? KEY_step_db : KEY_gain)},
				     .is_step = is_step};
	return (!(is_step || args_has(args, KEY_gain)) ||
		layer_set(changes, &gain, &call->fault)) &&
	       (!args_has(args, KEY_mute) ||
		layer_set_number(changes, key_for(client, SETTING_MUTE + bus),
				 args_number(args, KEY_mute), &call->fault));
}

static bool set_volume(struct call *call) {
	struct setting_layer changes = {0};
	struct name client = args_name(call->args, KEY_client);
	bool is_accepted = take_volume(&changes, call,
				       args_has(call->args, KEY_client) ? client.text : NULL) &&
			   setting_change(call, &changes);
	layer_release(&changes);
	return is_accepted;
}

static bool reset_settings(struct call *call) {
	return setting_reset(call, args_name(call->args, KEY_key));
}

const struct handler settings_handlers[] = {
	{"volume.set", set_volume},
	{"settings.reset", reset_settings},
	{0},
};
