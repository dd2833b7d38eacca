#include "server/state/speaker_plan.h"

#include "dsp/isa.h"
#include "server/state/command.h"

static bool is_chosen_device_present(struct engine *engine) {
	struct output_device devices[OUTPUT_DEVICES_MAX];
	size_t count = engine->out.output ? output_list(engine->out.output, devices) : 0;
	for (size_t i = 0; i < count; i++) {
		if (strcmp(devices[i].name, settings_text(engine->settings, SETTING_DEVICE)) == 0) {
			return true;
		}
	}
	return false;
}

const char *speaker_plan_owner(const struct engine *engine) {
	const char *name = settings_device(engine->settings, engine->out.device.name);
	return engine->output_kind != OUTPUT_PIPEWIRE ? "" : *name ? name : engine->out.last_name;
}

static struct speaker_facts gather_facts(struct engine *engine) {
	return (struct speaker_facts){
		.settings = engine->settings,
		.kind = engine->output_kind,
		.device = &engine->out.device,
		.owner = speaker_plan_owner(engine),
		.tested_channel = engine->out.testing_client ? &engine->out.tested_channel : NULL,
		.chosen_device_is_present = is_chosen_device_present(engine),
		.hrtfs = &engine->hrtfs,
		.is_diverted = engine->out.output && output_status(engine->out.output).is_diverted,
	};
}

void speaker_plan_choose(struct engine *engine, struct speaker_choice *choice) {
	struct speaker_facts facts = gather_facts(engine);
	speaker_choice_make(choice, &facts);
}

void speaker_plan_init(struct engine *engine) {
	struct mixer_output *out = &engine->out;
	enum layout layout = settings_unsigned(engine->settings, SETTING_LAYOUT);
	speaker_set speakers = layout_speakers(layout == LAYOUT_AUTO ? LAYOUT_STEREO : layout);
	output_device_wire(&out->device, wiring_of_speakers(speakers));
	struct speaker_facts facts = gather_facts(engine);
	// Nothing plays yet, and the first sound should not be different from the rest.
	if (speaker_choice_wants_hrtf(&facts)) {
		struct hrtf_load load = {0};
		hrtf_store_load(&engine->hrtfs, engine->settings, &load);
		hrtf_store_add(&engine->hrtfs, &load);
	}
	struct speaker_choice choice;
	speaker_choice_make(&choice, &facts);
	out->setup = choice.setup;
}

const char *speaker_path_name(const struct speaker_setup *setup) {
	return setup->hrtf ? "hrtf" : "speakers";
}

// PipeWire tells its period only once it runs the stream.
unsigned speaker_plan_quantum(const struct engine *engine, const struct output_status *status) {
	return status->quantum ? status->quantum
			       : settings_unsigned(engine->settings, SETTING_QUANTUM);
}

static void log_report(struct engine *engine, const struct output_status *status,
		       const struct speaker_choice *choice) {
	struct mixer_output *out = &engine->out;
	char lines[2][LOG_LINE_MAX] = {0}, device[OUTPUT_NAME_MAX + 32];
	if (status->waiting_for) {
		snprintf(device, sizeof(device), "waiting for %s", status->waiting_for);
	} else {
		snprintf(device, sizeof(device), "device %s (%s)", out->device.name,
			 layout_name(layout_for_speakers(choice->device.speakers)));
	}
	snprintf(lines[0], LOG_LINE_MAX, "%s, rate %u Hz, quantum %u, %u voices, %s, %s priority",
		 device, engine->rate, speaker_plan_quantum(engine, status), engine->shared.slots,
		 isa_name(isa_current), status->realtime ? "real-time" : "normal");
	snprintf(lines[1], LOG_LINE_MAX, "layout %s, 3D path %s: %s",
		 layout_name(choice->setup.layout), speaker_path_name(&choice->setup),
		 choice->reason);
	if (memcmp(lines, out->logged, sizeof(lines)) != 0) {
		memcpy(out->logged, lines, sizeof(lines));
		log_write(status->waiting_for ? LOG_LEVEL_WARNING : LOG_LEVEL_INFO, "%s", lines[0]);
		log_write(choice->falls_short ? LOG_LEVEL_WARNING : LOG_LEVEL_INFO, "%s", lines[1]);
	}
}

bool speaker_plan_is_same(const struct speaker_setup *a, const struct speaker_setup *b) {
	bool same = a->layout == b->layout && a->device == b->device && a->hrtf == b->hrtf &&
		    a->upmix == b->upmix && a->crossover_hz == b->crossover_hz &&
		    a->disabled == b->disabled;
	for (enum speaker speaker = 0; speaker < SPEAKER_COUNT; speaker++) {
		same = same && a->trim_db[speaker] == b->trim_db[speaker] &&
		       a->delay_ms[speaker] == b->delay_ms[speaker];
	}
	return same;
}

bool speaker_plan_update(struct engine *engine) {
	struct mixer_output *out = &engine->out;
	struct output_status status = output_status(engine->out.output);
	// With no device the mix stays as it was, ready for the same one to return.
	if (status.device.speakers) {
		out->device = status.device;
		memcpy(out->last_name, out->device.name, sizeof(out->last_name));
	} else {
		*out->device.name = '\0';
	}

	struct speaker_choice choice;
	speaker_plan_choose(engine, &choice);
	if (!speaker_plan_is_same(&choice.setup, &out->setup)) {
		struct command *command = command_create_or_die(engine, NULL, MIX_SETUP);
		command->mix.setup = out->setup = choice.setup;
		command_send(command);
		// At once, because a new sink's first frame may be pulled as soon as this returns.
		commands_exchange(out);
	}
	output_wire(out->output, MAIN_OUTPUT, &choice.device.wiring);
	log_report(engine, &status, &choice);
	engine->speakers_changed(engine);
	return choice.lacks_hrtf && !engine->hrtfs.fault.code;
}
