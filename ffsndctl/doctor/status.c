// The doctor's checks of what the daemon says about itself.
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "ffsndctl/doctor/checks.h"

// A mixer that needs this much of a period will soon miss one.
#define HIGH_LOAD 0.7

static const char *output_text(const struct doctor *doctor, const char *key) {
	return json_text_at(doctor->output, key);
}

static bool plays_on_pipewire(const struct doctor *doctor) {
	return text_is(output_text(doctor, "kind"), "pipewire");
}

static void check_path(struct doctor *doctor) {
	const char *path = output_text(doctor, "path");
	bool fell_back = !text_is(path, "hrtf") &&
			 (text_is(output_text(doctor, "layout"), "headphones") ||
			  text_is(doctor_setting(doctor, "output.layout"), "headphones"));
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
	doctor_advise(
		doctor,
		geteuid() == 0
			? "Root has it unless it lacks CAP_SYS_NICE, as in a container."
			: "Install rtkit, or add this user to the pipewire group, and reboot.");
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
		{"synth", "synth",
		 "there is no synthesiser module, so sequences cannot play on SoundFont or DLS "
		 "instruments",
		 "Install the ffsnd-synth package."},
		{"opl", "opl", "there is no OPL module, so FM music cannot play",
		 "Install the ffsnd-opl package."},
		{"tracker", "tracker",
		 "there is no tracker module, so MOD, S3M, XM and IT music cannot play",
		 "Install the ffsnd-tracker package."},
		{"chip", "chip",
		 "there is no chip player module, so NSF, SPC, VGM and GBS music cannot play",
		 "Install the ffsnd-chip package."},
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

void doctor_check_status(struct doctor *doctor) {
	check_path(doctor);
	check_priority(doctor);
	check_timing(doctor);
	check_files(doctor);
}
