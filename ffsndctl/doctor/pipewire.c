// The doctor's checks of PipeWire, from what pw-dump(1) prints.
#include <stdlib.h>

#include "ffsndctl/doctor/checks.h"
#include "ffsndctl/support/subprocess.h"
#include "ffsndctl/support/text.h"

#define STREAM_NAME "ffsnd"
// The sink that PipeWire's PulseAudio server makes up when there is no sound card.
#define DUMMY_SINK "auto_null"

static json_t *properties_of(const json_t *object) {
	return json_object_get(json_object_get(object, "info"), "props");
}

// The first object that has this property, or NULL.
static json_t *find_object(const json_t *dump, const char *key, const char *value) {
	size_t index = 0;
	json_t *object = NULL;
	json_array_foreach(dump, index, object) {
		if (text_is(json_text_at(properties_of(object), key), value)) {
			return object;
		}
	}
	return NULL;
}

// "" if there is none.
static const char *default_sink(const json_t *dump) {
	size_t index = 0, entry_index = 0;
	const json_t *object = NULL, *entry = NULL;
	json_array_foreach(dump, index, object) {
		if (!text_is(json_text_at(json_object_get(object, "props"), "metadata.name"),
			     "default")) {
			continue;
		}
		json_array_foreach(json_object_get(object, "metadata"), entry_index, entry) {
			if (text_is(json_text_at(entry, "key"), "default.audio.sink")) {
				return json_text_at(json_object_get(entry, "value"), "name");
			}
		}
	}
	return "";
}

// A default sink proves that a session manager runs, but a machine may have no sink at all.
static bool has_session_manager(const json_t *dump) {
	return *default_sink(dump) ||
	       find_object(dump, "application.process.binary", "wireplumber") ||
	       find_object(dump, "application.process.binary", "pipewire-media-session");
}

// True if the node silences nothing.
static bool check_volume(struct doctor *doctor, const json_t *node, const char *what) {
	const json_t *params = json_object_get(json_object_get(node, "info"), "params");
	const json_t *controls = json_array_get(json_object_get(params, "Props"), 0);
	const json_t *volumes = json_object_get(controls, "channelVolumes"), *volume = NULL;
	json_int_t id = json_integer_at(node, "id");
	struct label silent = {0};
	size_t index = 0;
	json_array_foreach(volumes, index, volume) {
		const char *speaker = json_string_value(
			json_array_get(json_object_get(controls, "channelMap"), index));
		if (json_number_value(volume) == 0) {
			silent = label_format("%s %s", silent.text, speaker ? speaker : "?");
		}
	}
	bool muted = json_true_at(controls, "mute");
	if (muted) {
		doctor_find(doctor, "sink", VERDICT_FAULT, "%s is muted in PipeWire", what);
		doctor_advise(doctor, "Run 'wpctl set-mute %lld 0'.", id);
	}
	if (*silent.text) {
		doctor_find(doctor, "sink", VERDICT_FAULT, "%s has volume 0 in PipeWire on%s", what,
			    silent.text);
		doctor_advise(doctor, "Run 'wpctl set-volume %lld 50%%'.", id);
	}
	return !muted && !*silent.text;
}

static void check_sink(struct doctor *doctor, const json_t *dump) {
	const char *name = json_has(doctor->output, "device")
				   ? json_text_at(doctor->output, "device")
				   : default_sink(dump);
	const json_t *sink = *name ? find_object(dump, "node.name", name) : NULL;
	if (!sink || text_is(name, DUMMY_SINK)) {
		doctor_find(doctor, "sink", VERDICT_FAULT, "PipeWire has no sink to play on");
		doctor_advise(doctor, "Plug the device in and switch it on; 'wpctl status' lists "
				      "what PipeWire sees.");
		return;
	}
	if (check_volume(doctor, sink, name)) {
		doctor_find(doctor, "sink", VERDICT_OK, "%s", name);
	}
	check_volume(doctor, find_object(dump, "node.name", STREAM_NAME), "ffsnd's stream");
}

static void report_unreachable(struct doctor *doctor, const struct fault *fault) {
	if (fault->code == FAULT_NOT_FOUND) {
		doctor_find(doctor, "pipewire", VERDICT_WARNING,
			    "pw-dump is missing, so the sink's volume was not checked");
		doctor_advise(doctor, "Install PipeWire and its tools (pipewire-bin on Debian).");
	} else if (json_has(doctor->output, "device")) {
		doctor_find(doctor, "pipewire", VERDICT_WARNING,
			    "the daemon reaches PipeWire, but from here %s", fault->message);
		doctor_advise(
			doctor,
			"To check the sink's volume, set XDG_RUNTIME_DIR as the daemon has it.");
	} else {
		doctor_find(doctor, "pipewire", VERDICT_FAULT, "PipeWire is not running: %s",
			    fault->message);
		doctor_advise(doctor, "Run 'systemctl --user restart pipewire wireplumber'.");
	}
}

void doctor_check_pipewire(struct doctor *doctor) {
	if (doctor->status && !text_is(json_text_at(doctor->output, "kind"), "pipewire")) {
		return;
	}
	struct fault fault;
	char *text = subprocess_read((const char *[]){"pw-dump", "--no-colors", NULL}, &fault);
	if (!text) {
		report_unreachable(doctor, &fault);
		return;
	}
	// pw-dump may append more arrays, for changes made while it ran.
	json_auto_t *mended = json_mended_string(text, strlen(text));
	json_auto_t *dump = json_loads(json_string_value(mended), JSON_DISABLE_EOF_CHECK, NULL);
	free(text);
	if (!dump) {
		doctor_find(doctor, "pipewire", VERDICT_WARNING, "pw-dump printed no valid JSON");
		doctor_advise(doctor, "Check the sink's volume with 'wpctl status'.");
	} else if (!has_session_manager(dump)) {
		doctor_find(doctor, "pipewire", VERDICT_FAULT,
			    "PipeWire has no session manager to link streams to sinks");
		doctor_advise(doctor, "Run 'systemctl --user enable --now wireplumber'.");
	} else {
		doctor_find(
			doctor, "pipewire", VERDICT_OK, "version %s is running",
			json_text_at(json_object_get(json_array_get(dump, 0), "info"), "version"));
		check_sink(doctor, dump);
	}
}
