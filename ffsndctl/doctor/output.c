// The doctor's checks of the daemon's device, and of the speakers on it.
#include <stdlib.h>

#include "common/sink_name.h"
#include "ffsndctl/doctor/checks.h"
#include "ffsndctl/doctor/graph.h"
#include "ffsndctl/support/table.h"
#include "protocol/schema.h"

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
	} else if (!follows_default && !text_is(chosen, device)) {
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

// Orders layouts by the speakers that they need.
static int layout_rank(const char *layout) {
	layout = text_is(layout, "headphones") ? "stereo" : layout;
	return choice_find(layout_choices, layout, strlen(layout));
}

static void check_layout(struct doctor *doctor) {
	const char *mixed = output_text(doctor, "layout"), *expected = doctor->expected_layout;
	const char *device = output_text(doctor, "device_layout");
	const char *needed = *expected ? expected : mixed;
	if (!*device) {
		return;
	}
	if (layout_rank(device) < layout_rank(needed)) {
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
	} else if (!*expected && layout_rank(device) > layout_rank(mixed)) {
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

static void check_disabled(struct doctor *doctor) {
	json_t *disabled = json_object_get(doctor->output, "disabled");
	if (json_array_size(disabled) == 0) {
		return;
	}
	char *names = table_format_value(disabled);
	if (is_any_left(json_object_get(doctor->output, "speakers"), disabled) &&
	    is_any_left(json_object_get(doctor->output, "mixed"), NULL)) {
		doctor_find(doctor, "layout", VERDICT_WARNING, "speakers are disabled: %s", names);
	} else {
		doctor_find(doctor, "layout", VERDICT_FAULT, "every speaker is disabled: %s",
			    names);
	}
	doctor_advise(doctor, "Once they work, run 'ffsndctl output set --disabled none'.");
	free(names);
}

static void check_trims(struct doctor *doctor) {
	const char *speaker = NULL;
	json_t *trim = NULL;
	json_object_foreach(json_object_get(doctor->output, "trim_db"), speaker, trim) {
		if (json_number_value(trim) <= SILENCING_TRIM_DB &&
		    json_lists_text(json_object_get(doctor->output, "speakers"), speaker)) {
			doctor_find(doctor, "layout", VERDICT_FAULT, "%s is trimmed to %g dB",
				    speaker, json_number_value(trim));
			doctor_advise(doctor, "Run 'ffsndctl output set --trim-db %s=0'.", speaker);
		}
	}
}

void doctor_check_output(struct doctor *doctor) {
	check_device(doctor);
	check_layout(doctor);
	check_disabled(doctor);
	check_trims(doctor);
}
