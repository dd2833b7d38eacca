// The doctor's checks of what the daemon says about itself.
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "ffsndctl/doctor/checks.h"
#include "ffsndctl/support/table.h"
#include "ffsndctl/support/text.h"
#include "protocol/schema.h"

// A mixer that needs this much of a period will soon miss one.
#define HIGH_LOAD 0.7

static const char *output_text(const struct doctor *doctor, const char *key) {
	return json_text_at(doctor->output, key);
}

static bool plays_on_pipewire(const struct doctor *doctor) {
	return text_is(output_text(doctor, "kind"), "pipewire");
}

static const char *setting_value(const struct doctor *doctor, const char *key) {
	return json_text_at(json_object_get(json_object_get(doctor->status, "settings"), key),
			    "value");
}

static void check_output(struct doctor *doctor) {
	const char *device = output_text(doctor, "device"),
		   *chosen = setting_value(doctor, "output.device");
	if (!plays_on_pipewire(doctor)) {
		doctor_find(doctor, "output", VERDICT_WARNING,
			    "the output is %s, so nothing reaches a speaker",
			    *device ? device : "none");
		doctor_advise(doctor, "To hear it, start ffsndd with '--output pipewire'.");
	} else if (text_is(output_text(doctor, "state"), "waiting")) {
		doctor_find(doctor, "output", VERDICT_FAULT, "the daemon is waiting for %s",
			    output_text(doctor, "waiting_for"));
		doctor_advise(doctor,
			      "Mend PipeWire or its sink. The sound then returns by itself.");
	} else if (*chosen && !text_is(chosen, "default") && !text_is(chosen, device)) {
		doctor_find(doctor, "output", VERDICT_FAULT,
			    "the chosen device %s is absent, so %s plays instead", chosen, device);
		doctor_advise(doctor, "Plug it in, or run 'ffsndctl output set --device default'.");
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
	json_t *disabled = json_object_get(doctor->output, "disabled");
	if (json_array_size(disabled) > 0) {
		char *names = table_format_value(disabled);
		doctor_find(doctor, "layout", VERDICT_WARNING, "speakers are disabled: %s", names);
		doctor_advise(doctor, "Once they work, run 'ffsndctl output set --disabled none'.");
		free(names);
	}
}

static void check_volumes(struct doctor *doctor) {
	size_t before = json_array_size(doctor->findings);
	const char *bus = NULL;
	json_t *volume = NULL;
	json_object_foreach(json_object_get(doctor->status, "volumes"), bus, volume) {
		if (json_true_at(volume, "mute")) {
			doctor_find(doctor, "volume", VERDICT_FAULT, "%s is muted", bus);
			doctor_advise(doctor, "Run 'ffsndctl volume set %s --no-mute'.", bus);
		}
		if (json_number_at(volume, "gain") == 0) {
			doctor_find(doctor, "volume", VERDICT_FAULT, "%s has volume 0", bus);
			doctor_advise(doctor, "Run 'ffsndctl volume set %s --gain 1'.", bus);
		}
	}
	if (json_array_size(doctor->findings) == before) {
		doctor_find(doctor, "volume", VERDICT_OK, "no bus is muted or at 0");
	}
}

static void check_path(struct doctor *doctor) {
	const char *path = output_text(doctor, "path");
	bool fell_back = !text_is(path, "hrtf") &&
			 (text_is(output_text(doctor, "layout"), "headphones") ||
			  text_is(setting_value(doctor, "output.layout"), "headphones"));
	doctor_find(doctor, "path", fell_back ? VERDICT_WARNING : VERDICT_OK, "3D through %s: %s",
		    path, output_text(doctor, "reason"));
	if (fell_back) {
		doctor_advise(doctor,
			      "Headphones need an HRTF: name a SOFA file as hrtf in ffsnd.conf.");
	}
}

static void check_priority(struct doctor *doctor) {
	if (!plays_on_pipewire(doctor) || !json_has(doctor->output, "device")) {
		return;
	}
	if (json_true_at(doctor->output, "realtime")) {
		doctor_find(doctor, "priority", VERDICT_OK,
			    "the audio thread has real-time priority");
		return;
	}
	doctor_find(doctor, "priority", VERDICT_WARNING,
		    "the audio thread has no real-time priority, and may click when the machine is "
		    "busy");
	doctor_advise(doctor,
		      "Install rtkit, or add this user to the pipewire group, and log in again.");
}

static void check_timing(struct doctor *doctor) {
	const json_t *stats = json_object_get(doctor->status, "stats");
	json_int_t xruns = json_integer_at(stats, "xruns");
	json_int_t underruns = json_integer_at(stats, "underruns");
	double load = json_number_at(stats, "load");
	bool struggles = xruns > 0 || load > HIGH_LOAD;
	doctor_find(doctor, "xruns", struggles ? VERDICT_WARNING : VERDICT_OK,
		    "%lld since the daemon started; mixing takes %.1f%% of a period", xruns,
		    100 * load);
	if (struggles) {
		doctor_advise(doctor,
			      "If the count grows, raise quantum in ffsnd.conf and restart ffsnd.");
	}
	if (underruns > 0) {
		doctor_find(doctor, "xruns", VERDICT_WARNING, "times that music fell behind: %lld",
			    underruns);
		doctor_advise(doctor, "Keep music on a local disk, and look for what is busy.");
	}
}

static void check_files(struct doctor *doctor) {
	static const struct {
		const char *check, *key, *lack, *advice;
	} needs[] = {
		{"synth", "synth", "there is no synthesiser module, so sequences cannot play",
		 "Install the ffsnd-synth package."},
		{"soundfont", "instruments", "there is no SoundFont, so MIDI and XMI cannot play",
		 "Install one (timgm6mb-soundfont on Debian), or correct instruments in "
		 "ffsnd.conf."},
		{"hrtf", "hrtf", "there is no HRTF file, so headphones get plain stereo",
		 "Install libmysofa's default set, or correct hrtf in ffsnd.conf."},
	};
	const json_t *files = json_object_get(doctor->status, "files");
	for (size_t i = 0; i < COUNT_OF(needs); i++) {
		const char *path = json_text_at(files, needs[i].key);
		if (!*path) {
			doctor_find(doctor, needs[i].check, VERDICT_WARNING, "%s", needs[i].lack);
		} else if (access(path, R_OK) < 0) {
			doctor_find(doctor, needs[i].check, VERDICT_WARNING, "%s: %s", path,
				    strerror(errno));
		} else {
			doctor_find(doctor, needs[i].check, VERDICT_OK, "%s", path);
			continue;
		}
		doctor_advise(doctor, "%s", needs[i].advice);
	}
}

static void check_settings(struct doctor *doctor) {
	const json_t *files = json_object_get(doctor->status, "files");
	size_t before = json_array_size(doctor->findings);
	const char *key = NULL;
	json_t *setting = NULL;
	json_object_foreach(json_object_get(doctor->status, "settings"), key, setting) {
		const char *source = json_text_at(setting, "source");
		if (text_is(source, "default")) {
			continue;
		}
		// The sources config and saved are also the keys of their files.
		doctor_find(doctor, "settings", VERDICT_NOTE, "%s = %s, from %s", key,
			    json_text_at(setting, "value"),
			    json_has(files, source)   ? json_text_at(files, source)
			    : text_is(source, "flag") ? "a flag of ffsndd"
						      : "the operator");
	}
	doctor_find(doctor, "settings", VERDICT_OK, "%s at their defaults",
		    json_array_size(doctor->findings) == before ? "all are" : "the rest are");
}

void doctor_check_status(struct doctor *doctor) {
	check_output(doctor);
	check_layout(doctor);
	check_volumes(doctor);
	check_path(doctor);
	check_priority(doctor);
	check_timing(doctor);
	check_files(doctor);
	check_settings(doctor);
}
