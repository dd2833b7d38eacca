// The daemon's settings, in layers: defaults, ffsnd.conf, the operator's saved changes and flags.
// The last layer that has a setting decides its value. Within a layer, a device's own comes first.
#ifndef FFSND_SETTINGS_H
#define FFSND_SETTINGS_H

#include "settings/layer.h"

enum setting_source {
	SOURCE_DEFAULT,
	SOURCE_CONFIG,
	SOURCE_SAVED,
	SOURCE_FLAG,
	SOURCE_COUNT,
};

// Texts one after another, as in <argz.h>.
struct text_list {
	char *bytes;
	size_t size;
};

// Zeroed, it has the defaults. A change is tried on a copy.
struct settings {
	struct setting_layer layers[SOURCE_COUNT]; // that of the defaults stays empty

	// See config.h.
	char config_path[PATH_MAX];               // from --config, or empty
	struct text_list config_files, bad_lines; // as last read
	struct fault log_fault;                   // why log_file cannot be written

	// See saved.h.
	char saved_path[PATH_MAX]; // empty when nothing is saved
	bool has_lock;             // and the saved layer was read under it
	struct fault saved_fault;  // why the saved file was ignored, if it was
	struct fault lock_fault;   // why changes are not saved
};

// The copy must be released even after a failure.
bool settings_copy(struct settings *copy, const struct settings *settings, struct fault *fault);
void settings_release(struct settings *settings);
// The message begins with the flag: "--rate: expected ...".
bool settings_set_flag(struct settings *settings, enum setting setting, const char *text,
		       struct fault *fault);
// Where a file of ffsnd's goes by the XDG Base Directory Specification; empty without a home.
void settings_find_xdg_file(char path[PATH_MAX], const char *variable, const char *under_home,
			    const char *name);

// Texts are valid until the settings change.
struct setting_value settings_get(const struct settings *settings, struct setting_key key);
enum setting_source settings_source(const struct settings *settings, struct setting_key key);
const char *settings_source_name(enum setting_source source);
// As layer_next_owner(), over all layers.
const char *settings_next_owner(const struct settings *settings, enum setting_scope scope,
				const char *previous);

// For settings without an owner.
double settings_number(const struct settings *settings, enum setting setting);
unsigned settings_unsigned(const struct settings *settings, enum setting setting);
// NULL when it is empty.
const char *settings_text(const struct settings *settings, enum setting setting);

// The device whose settings are in force: the one that plays, else the chosen one, else "".
const char *settings_device(const struct settings *settings, const char *playing);
// The gain of a bus, 0 if it is muted: everyone's, or with a name that of those clients.
float settings_volume(const struct settings *settings, const char *client, enum bus bus);

// The device that the bus or the clients of this name are routed to, or NULL.
const char *settings_route(const struct settings *settings, enum setting_scope scope,
			   const char *name);
// Steps a zeroed key through the routes, and gives each one's device; then NULL.
const char *settings_next_route(const struct settings *settings, struct setting_key *key);

// All that is wrong with the files, in words. NULL gives the first, and follows the last.
const char *settings_next_error(const struct settings *settings, const char *previous);

#endif
