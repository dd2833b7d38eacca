#include "server/state/speaker_plan.h"

#include "dsp/isa.h"
#include "server/rpc/event.h"
#include "server/server.h"
#include "server/state/setting_changes.h"

static bool is_chosen_device_present(struct server *server) {
	struct output_device devices[OUTPUT_DEVICES_MAX];
	size_t count = server->output ? output_list(server->output, devices) : 0;
	for (size_t i = 0; i < count; i++) {
		if (strcmp(devices[i].name, settings_text(server->settings, SETTING_DEVICE)) == 0) {
			return true;
		}
	}
	return false;
}

static void choose(struct server *server, struct speaker_choice *choice) {
	struct speaker_facts facts = {
		.settings = server->settings,
		.kind = server->output_kind,
		.device = &server->plan.device,
		.chosen_device_is_present = is_chosen_device_present(server),
		.hrtfs = &server->plan.hrtfs,
	};
	speaker_choice_make(choice, &facts);
}

void speaker_plan_init(struct server *server) {
	struct speaker_plan *plan = &server->plan;
	enum layout layout = settings_unsigned(server->settings, SETTING_LAYOUT);
	plan->device.speakers = layout_speakers(layout == LAYOUT_AUTO ? LAYOUT_STEREO : layout);
	// Nothing plays yet, and the first sound should not be different from the rest.
	if (speaker_choice_wants_hrtf(server->settings, &plan->device)) {
		struct hrtf_load load = {0};
		hrtf_store_load(&plan->hrtfs, server->settings, &load);
		hrtf_store_add(&plan->hrtfs, &load);
	}
	struct speaker_choice choice;
	choose(server, &choice);
	plan->setup = choice.setup;
}

void speaker_plan_release(struct speaker_plan *plan) {
	hrtf_store_release(&plan->hrtfs);
	pack_release(&plan->announced);
}

static const char *path_name(const struct speaker_setup *setup) {
	return setup->hrtf ? "hrtf" : "speakers";
}

// PipeWire tells its period only once it runs the stream.
static unsigned quantum_of(const struct server *server, const struct output_status *status) {
	return status->quantum ? status->quantum
			       : settings_unsigned(server->settings, SETTING_QUANTUM);
}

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

void speaker_plan_pack_device(const struct output_device *device, struct pack *pack) {
	pack_text(pack, "name", device->name);
	pack_text(pack, "description", device->description);
	pack_text(pack, "layout", layout_name(speaker_choice_suggest(device)));
	pack_speakers(pack, "speakers", device->speakers);
	pack_boolean(pack, "default", device->is_default);
}

void speaker_plan_pack(struct server *server, struct pack *pack) {
	static const char *const states[] = {
		[OUTPUT_RUNNING] = "running", [OUTPUT_IDLE] = "idle", [OUTPUT_WAITING] = "waiting"};
	static const char *const kinds[] = {
		[OUTPUT_PIPEWIRE] = "pipewire", [OUTPUT_NONE] = "none", [OUTPUT_FILE] = "file"};
	struct output_status status = output_status(server->output);
	const struct output_device *device = &server->plan.device;
	bool has_device = *device->name;
	struct speaker_choice choice;
	choose(server, &choice);

	pack_text(pack, "state", states[status.state]);
	pack_text(pack, "waiting_for", status.waiting_for);
	pack_text(pack, "kind", kinds[server->output_kind]);
	pack_boolean(pack, "manual_clock", server->manual_clock);
	pack_text(pack, "device", has_device ? device->name : NULL);
	pack_text(pack, "device_layout",
		  has_device ? layout_name(layout_for_speakers(device->speakers)) : NULL);
	pack_speakers(pack, "speakers", device->speakers);
	pack_text(pack, "layout", layout_name(choice.setup.layout));
	pack_text(pack, "path", path_name(&choice.setup));
	pack_text(pack, "reason", choice.reason);
	pack_unsigned(pack, "rate", server->rate);
	pack_unsigned(pack, "quantum", quantum_of(server, &status));
	pack_boolean(pack, "realtime", status.realtime);
	pack_text(pack, "isa", isa_name(isa_current));
	pack_boolean(pack, "upmix", choice.setup.upmix);
	pack_float(pack, "crossover_hz", choice.setup.crossover_hz);
	pack_by_speaker(pack, server->settings, SETTING_TRIM_DB);
	pack_by_speaker(pack, server->settings, SETTING_DELAY_MS);
	pack_speakers(pack, "disabled", settings_unsigned(server->settings, SETTING_DISABLED));
}

static void log_report(struct server *server, const struct output_status *status,
		       const struct speaker_choice *choice) {
	struct speaker_plan *plan = &server->plan;
	char lines[2][LOG_LINE_MAX] = {0}, device[OUTPUT_NAME_MAX + 32];
	if (status->waiting_for) {
		snprintf(device, sizeof(device), "waiting for %s", status->waiting_for);
	} else {
		snprintf(device, sizeof(device), "device %s (%s)", plan->device.name,
			 layout_name(layout_for_speakers(plan->device.speakers)));
	}
	snprintf(lines[0], LOG_LINE_MAX, "%s, rate %u Hz, quantum %u, %u voices, %s, %s priority",
		 device, server->rate, quantum_of(server, status), server->slots,
		 isa_name(isa_current), status->realtime ? "real-time" : "normal");
	snprintf(lines[1], LOG_LINE_MAX, "layout %s, 3D path %s: %s",
		 layout_name(choice->setup.layout), path_name(&choice->setup), choice->reason);
	if (memcmp(lines, plan->logged, sizeof(lines)) != 0) {
		memcpy(plan->logged, lines, sizeof(lines));
		log_write(status->waiting_for ? LOG_LEVEL_WARNING : LOG_LEVEL_INFO, "%s", lines[0]);
		log_write(choice->falls_short ? LOG_LEVEL_WARNING : LOG_LEVEL_INFO, "%s", lines[1]);
	}
}

static void announce(struct server *server) {
	struct pack *event = event_begin(server, "output.changed");
	speaker_plan_pack(server, event);
	struct span now = pack_span(event), last = pack_span(&server->plan.announced);
	if (now.size != last.size || memcmp(now.bytes, last.bytes, now.size) != 0) {
		pack_clear(&server->plan.announced);
		pack_encoded(&server->plan.announced, NULL, now);
		event_send(server, NULL, TOPIC_EVERYONE);
	}
}

static bool is_same_setup(const struct speaker_setup *a, const struct speaker_setup *b) {
	bool same = a->layout == b->layout && a->device == b->device && a->hrtf == b->hrtf &&
		    a->upmix == b->upmix && a->crossover_hz == b->crossover_hz &&
		    a->disabled == b->disabled;
	for (enum speaker speaker = 0; speaker < SPEAKER_COUNT; speaker++) {
		same = same && a->trim_db[speaker] == b->trim_db[speaker] &&
		       a->delay_ms[speaker] == b->delay_ms[speaker];
	}
	return same;
}

void speaker_plan_update(struct server *server) {
	struct speaker_plan *plan = &server->plan;
	struct output_status status = output_status(server->output);
	// With no device the mix stays as it was, ready for the same one to return.
	status.device.headphones |= !*status.device.name && plan->device.headphones;
	plan->device = status.device;

	struct speaker_choice choice;
	choose(server, &choice);
	if (!is_same_setup(&choice.setup, &plan->setup)) {
		struct command *command = command_create_or_die(server, NULL, MIX_SETUP);
		command->mix.setup = plan->setup = choice.setup;
		command_send(command);
		// At once, because a new sink's first frame may be pulled as soon as this returns.
		commands_exchange(server);
	}
	if (choice.lacks_hrtf && !plan->hrtfs.fault.code) {
		setting_load_hrtf(server);
	}
	log_report(server, &status, &choice);
	announce(server);
}
