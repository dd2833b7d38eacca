// The daemon's settings, in layers: defaults, ffsnd.conf, the operator's saved changes and flags.
// The last layer that has a setting decides its value.
#ifndef FFSND_SETTINGS_H
#define FFSND_SETTINGS_H

#include "settings/keys.h"

enum setting_source {
	SOURCE_DEFAULT,
	SOURCE_CONFIG,
	SOURCE_SAVED,
	SOURCE_FLAG,
	SOURCE_COUNT,
};

// It holds no pointer, so a change can be tried on a copy.
struct settings {
	struct setting_layer layers[SOURCE_COUNT];
	bool overrides_flag[SETTING_COUNT]; // the operator has set it since the daemon started

	char config_path[PATH_MAX];
	bool config_is_required, config_was_read;
	char saved_path[PATH_MAX]; // empty when nothing is saved
	struct fault saved_fault;  // why the saved file was ignored, if it was
};

void settings_init(struct settings *settings);
// The message begins with the flag: "--rate: expected ...".
bool settings_set_flag(struct settings *settings, enum setting setting, const char *text,
		       struct fault *fault);
// `config` is the value of --config, or NULL. A bad saved file only sets `saved_fault`: nobody
// wrote it by hand, and it must not leave a machine silent.
bool settings_read_files(struct settings *settings, const char *config, bool with_saved,
			 struct fault *fault);

enum setting_source settings_source(const struct settings *settings, enum setting setting);
const char *settings_source_name(enum setting_source source);
double settings_number(const struct settings *settings, enum setting setting);
unsigned settings_unsigned(const struct settings *settings, enum setting setting);
// NULL when it is empty.
const char *settings_text(const struct settings *settings, enum setting setting);

// The device, or NULL.
const char *settings_route(const struct settings *settings, enum route_kind kind, const char *name);
void settings_list_routes(const struct settings *settings, struct route_list *list);

// The operator's changes. They reach the disk with settings_save().
void settings_change(struct settings *settings, const struct setting_layer *changes);
void settings_forget_saved(struct settings *settings);

// These block on the disk. After a failure, discard the copy that they were tried on.
bool settings_read_config(struct settings *settings, struct fault *fault);
bool settings_save(struct settings *settings, struct fault *fault);

#endif
