#include "server/methods/output.h"

#include <math.h>

#include "common/nearest.h"
#include "dsp/isa.h"
#include "server/methods/handlers.h"
#include "server/rpc/event.h"
#include "server/state/setting_changes.h"
#include "server/state/speaker_plan.h"

static void pack_speakers(struct pack *pack, const char *key, speaker_set speakers) {
	pack_list(pack, key);
	for (enum speaker speaker = 0; speaker < SPEAKER_COUNT; speaker++) {
		if (speakers & SPEAKER_BIT(speaker)) {
			pack_text(pack, NULL, speaker_name(speaker));
		}
	}
	pack_end(pack);
}

static void pack_by_speaker(struct pack *pack, const struct settings *settings,
			    enum setting first) {
	pack_map(pack, setting_name(first).section);
	for (enum speaker speaker = 0; speaker < SPEAKER_COUNT; speaker++) {
		double value = settings_number(settings, first + speaker);
		if (value != 0) {
			pack_float(pack, speaker_name(speaker), (float)value);
		}
	}
	pack_end(pack);
}

static void pack_device(const struct output_device *device, struct pack *pack) {
	pack_text(pack, "name", device->name);
	pack_text(pack, "description", device->description);
	pack_text(pack, "layout", layout_name(speaker_choice_suggest(device)));
	pack_speakers(pack, "speakers", device->speakers);
	pack_boolean(pack, "default", device->is_default);
}

void output_pack_status(struct engine *engine, struct pack *pack) {
	static const char *const states[] = {
		[OUTPUT_RUNNING] = "running", [OUTPUT_IDLE] = "idle", [OUTPUT_WAITING] = "waiting"};
	static const char *const kinds[] = {
		[OUTPUT_PIPEWIRE] = "pipewire", [OUTPUT_NONE] = "none", [OUTPUT_FILE] = "file"};
	struct output_status status = output_status(engine->out.output);
	const struct output_device *device = &engine->out.device;
	bool has_device = *device->name;
	struct speaker_choice choice;
	speaker_plan_choose(engine, &choice);

	pack_text(pack, "state", states[status.state]);
	pack_text(pack, "waiting_for", status.waiting_for);
	pack_text(pack, "kind", kinds[engine->output_kind]);
	pack_boolean(pack, "manual_clock", engine->manual_clock);
	pack_text(pack, "device", has_device ? device->name : NULL);
	pack_text(pack, "unplugged", status.unplugged);
	pack_text(pack, "device_layout",
		  has_device ? layout_name(layout_for_speakers(device->speakers)) : NULL);
	pack_speakers(pack, "speakers", device->speakers);
	pack_text(pack, "layout", layout_name(choice.setup.layout));
	pack_speakers(pack, "mixed", layout_speakers(choice.setup.layout) & ~choice.setup.disabled);
	pack_text(pack, "path", speaker_path_name(&choice.setup));
	pack_text(pack, "reason", choice.reason);
	pack_unsigned(pack, "rate", engine->rate);
	pack_unsigned(pack, "quantum", speaker_plan_quantum(engine, &status));
	pack_boolean(pack, "realtime", status.realtime);
	pack_text(pack, "isa", isa_name(isa_current));
	pack_boolean(pack, "upmix", choice.setup.upmix);
	pack_float(pack, "crossover_hz", choice.setup.crossover_hz);
	pack_by_speaker(pack, engine->settings, SETTING_TRIM_DB);
	pack_by_speaker(pack, engine->settings, SETTING_DELAY_MS);
	pack_speakers(pack, "disabled", settings_unsigned(engine->settings, SETTING_DISABLED));
}

void output_pack_limiter(const struct engine *engine, const struct output_report *report,
			 struct pack *pack) {
	pack_float(pack, "limiter_db", 20 * log10f(1 / report->overload));
	pack_number(pack, "limited_ms", 1000 * (double)report->limited_frames / engine->rate);
}

void output_announce(struct engine *engine, struct pack *last) {
	struct pack *event = event_begin(engine, "output.changed");
	output_pack_status(engine, event);
	struct span now = pack_span(event), before = pack_span(last);
	if (now.size != before.size || memcmp(now.bytes, before.bytes, now.size) != 0) {
		pack_clear(last);
		pack_encoded(last, NULL, now);
		event_send(engine, NULL, TOPIC_EVERYONE);
	}
}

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

bool output_check_device(struct engine *engine, const char *name, struct fault *fault) {
	struct output_device devices[OUTPUT_DEVICES_MAX];
	size_t count = output_list(engine->out.output, devices);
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
		output_check_device(call->engine, name.text, &call->fault)) ||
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
	size_t count = output_list(call->engine->out.output, devices);
	struct pack *result = call_result(call);
	pack_list(result, "devices");
	for (size_t i = 0; i < count; i++) {
		pack_map(result, NULL);
		pack_device(&devices[i], result);
		pack_end(result);
	}
	pack_end(result);
	return true;
}

static bool reset_settings(struct call *call) {
	return setting_change(call, NULL);
}

const struct handler output_handlers[] = {
	{"volume.set", set_volume},
	{"output.set", set_output},
	{"output.list", list_outputs},
	{"settings.reset", reset_settings},
	{0},
};
