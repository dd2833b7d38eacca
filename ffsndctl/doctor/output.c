// The doctor's checks of the daemon's devices, and of the speakers on them.
#include <stdlib.h>

#include "common/sink_name.h"
#include "ffsndctl/doctor/checks.h"
#include "ffsndctl/doctor/graph.h"
#include "ffsndctl/support/table.h"

// No room needs a speaker turned down this far.
#define SILENCING_TRIM_DB (-40)

static const char *output_text(const struct doctor *doctor, const char *key) {
	return json_text_at(doctor->output, key);
}

// The default sink that has gone, or "". The daemon knows one that it has played on, and the
// session manager one that a person chose. Bluetooth devices come and go.
static const char *absent_default(const struct doctor *doctor) {
	const char *chosen = graph_default(doctor->graph, "default.configured.audio.sink");
	if (json_has(doctor->output, "unplugged")) {
		return output_text(doctor, "unplugged");
	}
	return graph_find(doctor->graph, "node.name", chosen) ||
			       text_starts_with(chosen, "bluez_") ||
			       sink_names_share_card(chosen, output_text(doctor, "device"))
		       ? ""
		       : chosen;
}

static void check_device(struct doctor *doctor) {
	const char *device = output_text(doctor, "device"),
		   *chosen = doctor_setting(doctor, "output.device");
	bool follows_default = !*chosen || text_is(chosen, "default");
	if (!text_is(output_text(doctor, "kind"), "pipewire")) {
		doctor_find(doctor, "output", VERDICT_WARNING,
			    "the output is %s, so nothing reaches a speaker",
			    *device ? device : "none");
		doctor_advise(doctor, "To hear it, start ffsndd with '--output pipewire'.");
	} else if (text_is(output_text(doctor, "state"), "waiting")) {
		doctor_find(doctor, "output", VERDICT_FAULT, "the daemon is waiting for %s",
			    output_text(doctor, "waiting_for"));
		doctor_advise(doctor,
			      "Mend PipeWire or its sink. The sound then returns by itself.");
	} else if (!follows_default && !text_is(chosen, device) &&
		   !graph_find(doctor->graph, "node.name", chosen)) {
		doctor_find(doctor, "output", VERDICT_FAULT,
			    "the chosen device %s is absent, so %s plays instead", chosen, device);
		doctor_advise(doctor, "Plug it in, or run 'ffsndctl output set --device default'.");
	} else if (follows_default && *absent_default(doctor)) {
		char *name = doctor_quote(device);
		doctor_find(doctor, "output", VERDICT_FAULT, "%s is unplugged, so %s plays instead",
			    absent_default(doctor), device);
		doctor_advise(doctor,
			      "Plug it in, or to stay here run 'ffsndctl output set --device %s'.",
			      name);
		free(name);
	} else {
		doctor_find(doctor, "output", VERDICT_OK,
			    "%s on %s, at %lld Hz with a quantum of %lld",
			    output_text(doctor, "state"), device,
			    json_integer_at(doctor->output, "rate"),
			    json_integer_at(doctor->output, "quantum"));
	}
}

// True if the first layout has speakers that the second lacks.
static bool exceeds(const char *layout, const char *other) {
	enum {
		FRONT = 1,
		BASS = 2,
		REAR = 4,
		CENTRE = 8,
		SIDE = 16
	};
	static const struct {
		const char *name;
		unsigned speakers;
	} layouts[] = {
		{"stereo", FRONT},
		{"headphones", FRONT},
		{"2.1", FRONT | BASS},
		{"quad", FRONT | REAR},
		{"4.1", FRONT | REAR | BASS},
		{"5.1", FRONT | REAR | BASS | CENTRE},
		{"7.1", FRONT | REAR | BASS | CENTRE | SIDE},
	};
	unsigned has = 0, other_has = 0;
	for (size_t i = 0; i < COUNT_OF(layouts); i++) {
		has |= text_is(layouts[i].name, layout) ? layouts[i].speakers : 0;
		other_has |= text_is(layouts[i].name, other) ? layouts[i].speakers : 0;
	}
	return has & ~other_has;
}

static void check_layout(struct doctor *doctor) {
	const char *mixed = output_text(doctor, "layout"), *expected = doctor->expected_layout;
	const char *device = output_text(doctor, "device_layout");
	const char *needed = *expected ? expected : mixed;
	if (!*device) {
		return;
	}
	if (exceeds(needed, device) && text_is(output_text(doctor, "channels_source"), "setting")) {
		doctor_find(doctor, "layout", VERDICT_FAULT,
			    "%s is %s, but the setting channels makes the device only %s", needed,
			    *expected ? "expected" : "mixed", device);
		doctor_advise(doctor, "Wire it anew with 'ffsndctl speaker-test --assign', or run "
				      "'ffsndctl output set --channels auto'.");
	} else if (exceeds(needed, device)) {
		doctor_find(doctor, "layout", VERDICT_FAULT, "%s is %s, but the device is only %s",
			    needed, *expected ? "expected" : "mixed", device);
		doctor_advise(doctor,
			      "Give the card a %s profile ('pactl list cards' names them), or "
			      "choose a device from 'ffsndctl output list'%s.",
			      needed,
			      *expected ? "" : ", or run 'ffsndctl output set --layout auto'");
	} else if (!text_is(mixed, needed)) {
		doctor_find(doctor, "layout", VERDICT_FAULT, "%s is expected, but %s is mixed",
			    needed, mixed);
		doctor_advise(doctor, "Run 'ffsndctl output set --layout %s'.", needed);
	} else if (!*expected && exceeds(device, mixed)) {
		doctor_find(doctor, "layout", VERDICT_WARNING,
			    "%s is mixed for a %s device, so some speakers are silent", mixed,
			    device);
		doctor_advise(doctor, "To use them all, run 'ffsndctl output set --layout auto'.");
	} else {
		doctor_find(doctor, "layout", VERDICT_OK, "%s is mixed for a %s device", mixed,
			    device);
	}
}

// The subwoofer alone does not count as sound.
static bool is_any_left(const json_t *speakers, const json_t *disabled) {
	size_t index = 0;
	const json_t *speaker = NULL;
	json_array_foreach(speakers, index, speaker) {
		const char *name = json_string_value(speaker);
		if (name && !text_is(name, "LFE") && !json_lists_text(disabled, name)) {
			return true;
		}
	}
	return !speakers;
}

// A device's only surround pair may be called RL and RR, or SL and SR.
static bool is_on_device(const json_t *speakers, const char *speaker) {
	char other[] = {*speaker == 'S' ? 'R' : 'S', speaker[strlen(speaker) > 0], '\0'};
	return json_lists_text(speakers, speaker) ||
	       ((*speaker == 'S' || *speaker == 'R') && json_lists_text(speakers, other));
}

// `record` is the output or a route. `name` goes before a finding, and `option` after its cure.
static void check_calibration(struct doctor *doctor, const json_t *record, const char *name,
			      const char *option) {
	json_t *disabled = json_object_get(record, "disabled");
	const json_t *speakers = json_object_get(record, "speakers");
	if (json_array_size(disabled) > 0) {
		char *names = table_format_value(disabled);
		bool sounds = is_any_left(speakers, disabled) &&
			      is_any_left(json_object_get(record, "mixed"), NULL);
		doctor_find(doctor, "layout", sounds ? VERDICT_WARNING : VERDICT_FAULT,
			    "%s%s disabled: %s", name, sounds ? "speakers are" : "every speaker is",
			    names);
		doctor_advise(doctor,
			      "Once they work, run 'ffsndctl output set --disabled none%s'.",
			      option);
		free(names);
	}
	const char *speaker = NULL;
	const json_t *trim = NULL;
	json_object_foreach(json_object_get(record, "trim_db"), speaker, trim) {
		if (json_number_value(trim) <= SILENCING_TRIM_DB &&
		    is_on_device(speakers, speaker)) {
			doctor_find(doctor, "layout", VERDICT_FAULT, "%s%s is trimmed to %g dB",
				    name, speaker, json_number_value(trim));
			doctor_advise(doctor, "Run 'ffsndctl output set --trim-db %s=0%s'.",
				      speaker, option);
		}
	}
}

static void check_channels(struct doctor *doctor) {
	if (text_is(output_text(doctor, "channels_source"), "wave_order")) {
		char *order = table_format_value(json_object_get(doctor->output, "channels"));
		doctor_find(doctor, "layout", VERDICT_WARNING,
			    "%s does not name its speakers, so its channels are taken in WAVE "
			    "order: %s",
			    output_text(doctor, "device"), order);
		doctor_advise(doctor,
			      "Check that with 'ffsndctl speaker-test --assign'. If it is "
			      "right, run 'ffsndctl output set --channels=%s'.",
			      order);
		free(order);
	}
}

static void check_route(struct doctor *doctor, const json_t *route) {
	const char *kind = json_has(route, "bus") ? "bus" : "client";
	const char *what = json_text_at(route, kind), *device = json_text_at(route, "device");
	const char *state = json_text_at(route, "state");
	bool is_absent = text_is(state, "absent");
	char *word = doctor_quote(is_absent ? what : device);
	if (is_absent) {
		doctor_find(doctor, "routes", VERDICT_FAULT,
			    "%s is absent, so %s plays on the main device", device, what);
		doctor_advise(
			doctor,
			"Plug it in, or run 'ffsndctl output route --%s=%s --device default'.",
			kind, word);
	} else if (text_is(state, "waiting")) {
		doctor_find(
			doctor, "routes", VERDICT_FAULT,
			"PipeWire does not run the stream to %s, so %s plays on the main device",
			device, what);
		doctor_advise(doctor,
			      "Mend PipeWire or that sink. The sound then returns by itself.");
	} else if (text_is(state, "playing")) {
		doctor_find(doctor, "routes", VERDICT_OK, "%s goes to %s", what, device);
		char *name = text_format("on %s, ", device);
		char *option = text_format(" --for-device %s", word);
		check_calibration(doctor, route, name, option);
		free(option);
		free(name);
	}
	free(word);
}

void doctor_check_output(struct doctor *doctor) {
	check_device(doctor);
	check_layout(doctor);
	check_channels(doctor);
	check_calibration(doctor, doctor->output, "", "");
	size_t index = 0;
	const json_t *route = NULL;
	json_array_foreach(json_object_get(doctor->status, "routes"), index, route) {
		check_route(doctor, route);
	}
}
