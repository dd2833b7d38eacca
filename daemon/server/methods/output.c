#include "server/methods/output.h"

#include <math.h>

#include "common/nearest.h"
#include "dsp/isa.h"
#include "mixer/spatial/fold.h"
#include "server/methods/handlers.h"
#include "server/rpc/event.h"
#include "server/state/route_plan.h"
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

static double own_number(const struct engine *engine, const char *device, enum setting setting) {
	return settings_get(engine->settings, setting_key_on(device, setting)).number;
}

static void pack_by_speaker(struct pack *pack, const struct engine *engine, const char *device,
			    enum setting first) {
	pack_map(pack, setting_name(first).section);
	for (enum speaker speaker = 0; speaker < SPEAKER_COUNT; speaker++) {
		double value = own_number(engine, device, first + speaker);
		if (value != 0) {
			pack_float(pack, speaker_name(speaker), (float)value);
		}
	}
	pack_end(pack);
}

void output_pack_calibration(const struct engine *engine, const char *device, struct pack *pack) {
	pack_float(pack, "crossover_hz", (float)own_number(engine, device, SETTING_CROSSOVER_HZ));
	pack_by_speaker(pack, engine, device, SETTING_TRIM_DB);
	pack_by_speaker(pack, engine, device, SETTING_DELAY_MS);
	pack_speakers(pack, "disabled", (speaker_set)own_number(engine, device, SETTING_DISABLED));
}

void output_pack_layout(const struct speaker_setup *setup, struct pack *pack) {
	pack_speakers(pack, "speakers", setup->device);
	pack_text(pack, "layout", layout_name(setup->layout));
	pack_speakers(pack, "mixed", layout_speakers(setup->layout) & ~setup->disabled);
}

static void pack_wiring(struct pack *pack, const struct wiring *wiring) {
	static const char *const sources[] = {[WIRING_DEVICE] = "device",
					      [WIRING_WAVE_ORDER] = "wave_order",
					      [WIRING_SETTING] = "setting",
					      [WIRING_TEST] = "test"};
	pack_list(pack, "channels");
	for (unsigned channel = 0; channel < wiring->count; channel++) {
		enum speaker speaker = wiring->speakers[channel];
		pack_text(pack, NULL,
			  speaker == SPEAKER_NONE ? NO_SPEAKER_WORD : speaker_name(speaker));
	}
	pack_end(pack);
	pack_text(pack, "channels_source", sources[wiring->source]);
}

static void pack_device(const struct engine *engine, const struct output_device *own,
			struct pack *pack) {
	struct output_device device = speaker_choice_wire(&(struct speaker_facts){
		.settings = engine->settings, .device = own, .owner = own->name});
	pack_text(pack, "name", device.name);
	pack_text(pack, "description", device.description);
	pack_text(pack, "layout", layout_name(speaker_choice_suggest(&device)));
	pack_speakers(pack, "speakers", device.speakers);
	pack_boolean(pack, "default", device.is_default);
	pack_wiring(pack, &device.wiring);
}

void output_pack_status(struct engine *engine, struct pack *pack) {
	static const char *const states[] = {
		[OUTPUT_RUNNING] = "running", [OUTPUT_IDLE] = "idle", [OUTPUT_WAITING] = "waiting"};
	static const char *const kinds[] = {
		[OUTPUT_PIPEWIRE] = "pipewire", [OUTPUT_NONE] = "none", [OUTPUT_FILE] = "file"};
	struct output_status status = output_status(engine->out.output);
	struct speaker_choice choice;
	speaker_plan_choose(engine, &choice);
	const struct output_device *device = &choice.device;
	bool has_device = *device->name;

	pack_text(pack, "state", states[status.state]);
	pack_text(pack, "waiting_for", status.waiting_for);
	pack_text(pack, "kind", kinds[engine->output_kind]);
	pack_boolean(pack, "manual_clock", engine->manual_clock);
	pack_text(pack, "device", has_device ? device->name : NULL);
	pack_text(pack, "unplugged", status.unplugged);
	pack_text(pack, "device_layout",
		  has_device ? layout_name(layout_for_speakers(device->speakers)) : NULL);
	output_pack_layout(&choice.setup, pack);
	pack_text(pack, "path", speaker_path_name(&choice.setup));
	pack_text(pack, "reason", choice.reason);
	pack_unsigned(pack, "rate", engine->rate);
	pack_unsigned(pack, "quantum", speaker_plan_quantum(engine, &status));
	pack_boolean(pack, "realtime", status.realtime);
	pack_text(pack, "isa", isa_name(isa_current));
	pack_boolean(pack, "upmix", choice.setup.upmix);
	output_pack_calibration(engine, speaker_plan_owner(engine), pack);
	pack_wiring(pack, &device->wiring);
	pack_speakers(pack, "layout_speakers", fold_separate_speakers(&choice.setup));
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

// A typing slip must not be saved. With no list to go by, any name will do.
static bool check_device(struct engine *engine, const char *name, struct fault *fault) {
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

struct changes {
	struct call *call;
	struct setting_layer layer;
	struct name device; // whose they are, where a setting can be a device's
};

static bool take_number(struct changes *changes, enum setting setting, double number) {
	return layer_set_number(&changes->layer, setting_key_on(changes->device.text, setting),
				number, &changes->call->fault);
}

static bool take_argument(struct changes *changes, enum setting setting, enum key key) {
	const struct args *args = changes->call->args;
	return !args_has(args, key) || take_number(changes, setting, args_number(args, key));
}

// What was set under a surround speaker's other name would otherwise come back, or stay on top.
static bool clear_other_name(struct changes *changes, enum setting first, enum speaker speaker,
			     speaker_set named) {
	struct engine *engine = changes->call->engine;
	const char *device = changes->device.text;
	const struct speaker_setup *setup = route_plan_setup_of_device(engine, device);
	enum speaker other = setup ? fold_other_name(setup, speaker) : SPEAKER_NONE;
	return other == SPEAKER_NONE || named & SPEAKER_BIT(other) ||
	       own_number(engine, device, first + other) == 0 ||
	       take_number(changes, first + other, 0);
}

static bool take_by_speaker(struct changes *changes, enum setting first, enum key key) {
	const struct args *args = changes->call->args;
	const struct speaker_values *map = &args->values[key].speakers;
	bool taken = true;
	for (enum speaker speaker = 0; args_has(args, key) && speaker < SPEAKER_COUNT; speaker++) {
		if (map->named & SPEAKER_BIT(speaker)) {
			taken &= take_number(changes, first + speaker, map->values[speaker]) &&
				 clear_other_name(changes, first, speaker, map->named);
		}
	}
	return taken;
}

// Gives its number of channels, or 0 if it is absent. "default" becomes that sink's name.
static unsigned look_up_device(struct engine *engine, struct name *name) {
	struct output_device devices[OUTPUT_DEVICES_MAX];
	size_t count = output_list(engine->out.output, devices);
	bool wants_default = strcmp(name->text, OUTPUT_DEFAULT_DEVICE) == 0;
	for (size_t i = 0; i < count; i++) {
		if (wants_default ? devices[i].is_default
				  : strcmp(devices[i].name, name->text) == 0) {
			memcpy(name->text, devices[i].name, sizeof(name->text));
			return devices[i].wiring.count;
		}
	}
	return 0;
}

// The chosen device counts as in use once it is there, though the stream may still be on its way.
static struct name find_owner(struct engine *engine, struct name named, unsigned *channels) {
	struct name owner = named;
	if (!*named.text) {
		snprintf(owner.text, sizeof(owner.text), "%s",
			 settings_device(engine->settings, ""));
	}
	*channels = look_up_device(engine, &owner);
	bool is_absent_by_name = *named.text && strcmp(named.text, OUTPUT_DEFAULT_DEVICE) != 0;
	if (engine->output_kind != OUTPUT_PIPEWIRE || !(*channels || is_absent_by_name)) {
		snprintf(owner.text, sizeof(owner.text), "%s", speaker_plan_owner(engine));
		*channels = *engine->out.device.name ? engine->out.device.wiring.count : 0;
	}
	return owner;
}

bool output_read_device(struct call *call, enum key key, const char *label, struct name *name) {
	struct setting_value value;
	char text[PATH_MAX];
	if (!args_has(call->args, key)) {
		return true;
	}
	if (!setting_parse(SETTING_DEVICE, args_name(call->args, key).text, NULL, &value, text,
			   &call->fault) ||
	    !check_device(call->engine, text, &call->fault)) {
		return fault_prefix(&call->fault, "%s", label);
	}
	snprintf(name->text, sizeof(name->text), "%.*s", NAME_BYTES_MAX, text);
	return true;
}

static bool take_channels(struct changes *changes, unsigned device_channels) {
	struct call *call = changes->call;
	if (!args_has(call->args, KEY_channels)) {
		return true;
	}
	char text[DEVICE_CHANNELS_MAX * (NAME_BYTES_MAX + 2)] = "", *end = text;
	struct arg_list list = call->args->values[KEY_channels].list;
	for (unsigned i = 0, count = list.count; i < count; i++) {
		end = stpcpy(stpcpy(end, i ? "," : ""), arg_list_name(&list).text);
	}
	unsigned count = setting_wiring(text).count;
	return (layer_parse(&changes->layer, setting_key_on(changes->device.text, SETTING_CHANNELS),
			    text, NULL, &call->fault) &&
		(!device_channels || count <= device_channels ||
		 fault_set(&call->fault, FAULT_BAD_ARGUMENT, "the device has %u, not %u",
			   device_channels, count))) ||
	       fault_prefix(&call->fault, "channels");
}

static bool take_output(struct changes *changes) {
	struct call *call = changes->call;
	const struct args *args = call->args;
	struct name named = {""};
	if (!output_read_device(call, KEY_device, "device", &named) ||
	    (*named.text && !layer_parse(&changes->layer, (struct setting_key){SETTING_DEVICE},
					 named.text, NULL, &call->fault)) ||
	    !output_read_device(call, KEY_for_device, "for_device", &named)) {
		return false;
	}
	unsigned channels = 0;
	changes->device = find_owner(call->engine, named, &channels);
	return take_argument(changes, SETTING_LAYOUT, KEY_layout) &&
	       take_argument(changes, SETTING_UPMIX, KEY_upmix) &&
	       take_argument(changes, SETTING_CROSSOVER_HZ, KEY_crossover_hz) &&
	       take_by_speaker(changes, SETTING_TRIM_DB, KEY_trim_db) &&
	       take_by_speaker(changes, SETTING_DELAY_MS, KEY_delay_ms) &&
	       take_channels(changes, channels) &&
	       (!args_has(args, KEY_disabled) ||
		take_number(changes, SETTING_DISABLED, args->values[KEY_disabled].choices));
}

static bool set_output(struct call *call) {
	struct changes changes = {call};
	bool is_accepted = take_output(&changes) && setting_change(call, &changes.layer);
	layer_release(&changes.layer);
	return is_accepted;
}

static bool test_channel(struct call *call) {
	struct mixer_output *out = &call->engine->out;
	bool begins = args_has(call->args, KEY_channel);
	unsigned channel = args_unsigned(call->args, KEY_channel);
	const struct client *client =
		client_find_id(call->engine, args_unsigned(call->args, KEY_client));
	if (!client) {
		return fault_set(&call->fault, FAULT_NOT_FOUND, "client: there is no client %u",
				 args_unsigned(call->args, KEY_client));
	}
	if (begins && channel >= out->device.wiring.count) {
		return fault_set(&call->fault, FAULT_BAD_ARGUMENT,
				 "channel: the device has 0 to %u", out->device.wiring.count - 1);
	}
	out->testing_client = begins ? client->id : 0;
	out->tested_channel = channel;
	setting_update_speakers(call->engine);
	return true;
}

static void pack_midi_ports(const struct output *output, struct pack *pack) {
	struct midi_port ports[OUTPUT_MIDI_PORTS_MAX];
	size_t count = output_list_midi(output, ports);
	pack_list(pack, "midi_ports");
	for (size_t i = 0; i < count; i++) {
		pack_map(pack, NULL);
		pack_text(pack, "name", ports[i].name);
		pack_text(pack, "description", ports[i].description);
		pack_end(pack);
	}
	pack_end(pack);
}

static bool list_outputs(struct call *call) {
	struct output_device devices[OUTPUT_DEVICES_MAX];
	size_t count = output_list(call->engine->out.output, devices);
	struct pack *result = call_result(call);
	pack_list(result, "devices");
	for (size_t i = 0; i < count; i++) {
		pack_map(result, NULL);
		pack_device(call->engine, &devices[i], result);
		pack_end(result);
	}
	pack_end(result);
	pack_midi_ports(call->engine->out.output, result);
	return true;
}

const struct handler output_handlers[] = {
	{"output.set", set_output},
	{"output.test", test_channel},
	{"output.list", list_outputs},
	{0},
};
