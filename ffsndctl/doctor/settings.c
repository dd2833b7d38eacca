// The doctor's checks of ffsnd.conf, and of the settings in force.
#include <stdlib.h>
#include <unistd.h>

#include "ffsndctl/doctor/checks.h"
#include "ffsndctl/support/subprocess.h"

#define RELOAD "systemctl --user reload-or-restart ffsnd"

// Reads a file as it is now, which a running daemon may not have done. NULL is the usual files.
static void check_file(struct doctor *doctor, const char *path) {
	char *daemon = subprocess_find_daemon();
	struct fault ignored;
	char *errors = subprocess_read_errors(
		(const char *[]){daemon, "--check", path ? "--config" : NULL, path, NULL},
		&ignored);
	for (char *rest = errors, *line = NULL; (line = strsep(&rest, "\n"));) {
		if (!text_starts_with(line, DAEMON_ERROR_PREFIX)) {
			continue;
		}
		const char *cause = line + strlen(DAEMON_ERROR_PREFIX);
		if (!json_lists_text(json_object_get(doctor->status, "settings_errors"), cause)) {
			doctor_find(doctor, "settings",
				    doctor->status ? VERDICT_WARNING : VERDICT_FAULT, "%s", cause);
			doctor_advise(doctor,
				      "Correct that: until then a reload fails, and a start "
				      "skips it. Then run '" RELOAD "'.");
		}
	}
	free(errors);
	free(daemon);
}

static void check_files(struct doctor *doctor) {
	const json_t *files = json_object_get(json_object_get(doctor->status, "files"), "configs");
	bool has_checked = false;
	size_t index = 0;
	const json_t *file = NULL;
	json_array_foreach(files, index, file) {
		// One that has gone may have been a usual one, which need not exist.
		if (json_is_string(file) && access(json_string_value(file), F_OK) == 0) {
			check_file(doctor, json_string_value(file));
			has_checked = true;
		}
	}
	if (!has_checked) {
		check_file(doctor, NULL);
	}
}

static void check_errors(struct doctor *doctor) {
	size_t index = 0;
	const json_t *error = NULL;
	json_array_foreach(json_object_get(doctor->status, "settings_errors"), index, error) {
		doctor_find(doctor, "settings", VERDICT_FAULT, "%s",
			    json_is_string(error) ? json_string_value(error) : "?");
		doctor_advise(doctor,
			      "The daemon runs without that. Once it is corrected, run '" RELOAD
			      "'.");
	}
}

static void list_changes(struct doctor *doctor) {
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
		bool is_one_of_many = text_is(source, "config") &&
				      json_array_size(json_object_get(files, "configs")) > 1;
		doctor_find(doctor, "settings", VERDICT_NOTE, "%s = %s, from %s", key,
			    json_text_at(setting, "value"),
			    is_one_of_many            ? "ffsnd.conf or ffsnd.conf.d"
			    : json_has(files, source) ? json_text_at(files, source)
			    : text_is(source, "flag") ? "a flag of ffsndd"
						      : "the operator");
	}
	doctor_find(doctor, "settings", VERDICT_OK, "%s at their defaults",
		    json_array_size(doctor->findings) == before ? "all are" : "the rest are");
}

void doctor_check_settings(struct doctor *doctor) {
	check_errors(doctor);
	check_files(doctor);
	if (doctor->status) {
		list_changes(doctor);
	}
}
