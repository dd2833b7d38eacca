// The list of settings, with their names in ffsnd.conf, and the parsing and formatting of values.
#ifndef FFSND_SETTING_KEYS_H
#define FFSND_SETTING_KEYS_H

#include <limits.h>

#include "common/fault.h"
#include "mixer/values/params.h"

enum setting {
	// These hold text.
	SETTING_DEVICE,
	SETTING_HRTF,
	SETTING_LOG_FILE,
	SETTING_INSTRUMENTS,
	SETTING_OPL_BANK,
	SETTING_MIDI_PORT,
	SETTING_CHANNELS, // see setting_wiring()
	SETTING_ROUTE,    // a device
	SETTING_TEXT_COUNT,

	SETTING_LAYOUT = SETTING_TEXT_COUNT, // an enum layout, or LAYOUT_AUTO
	SETTING_RATE,
	SETTING_QUANTUM,
	SETTING_UPMIX,
	SETTING_CROSSOVER_HZ,
	SETTING_DISABLED, // a speaker_set
	SETTING_VOICES,
	SETTING_MEMORY_MIB,
	SETTING_PRELOAD_INSTRUMENTS,
	// Ranges of settings: add an enum speaker to the first two, and an enum bus to the others.
	SETTING_TRIM_DB,
	SETTING_DELAY_MS = SETTING_TRIM_DB + SPEAKER_COUNT,
	SETTING_VOLUME = SETTING_DELAY_MS + SPEAKER_COUNT,
	SETTING_MUTE = SETTING_VOLUME + BUS_COUNT,
	SETTING_COUNT = SETTING_MUTE + BUS_COUNT,
};

#define LAYOUT_AUTO LAYOUT_COUNT
#define VOLUME_MAX 16
#define NO_SPEAKER_WORD "-"

// What a setting is for: everything, or the device, the clients or the bus of one name.
enum setting_scope {
	SCOPE_ALL,
	SCOPE_DEVICE,
	SCOPE_CLIENT,
	SCOPE_BUS,
	SCOPE_COUNT,
};

struct setting_key {
	enum setting setting;
	enum setting_scope scope;
	const char *owner; // the name; NULL with SCOPE_ALL
};

struct setting_value {
	double number;
	const char *text; // NULL for a setting that is a number
};

struct setting_name {
	const char *section, *key;
	char full[32]; // SECTION.KEY
};

struct setting_path {
	char text[NAME_BYTES_MAX + 48];
};

struct setting_name setting_name(enum setting setting);
// SECTION.KEY, after SCOPE/OWNER/ if it has an owner.
struct setting_path setting_path(struct setting_key key);
const char *setting_scope_name(enum setting_scope scope);
// A standard bus may be named in any case. Other owners are as they are typed.
const char *setting_owner_name(enum setting_scope scope, const char *typed);
bool setting_has_scope(enum setting setting, enum setting_scope scope);
// The key of a device's own setting, if that setting can be one and the device has a name.
struct setting_key setting_key_on(const char *device, enum setting setting);
// Ignores case, and takes `-` for `_`. `section` may be empty if the key is unique.
bool setting_find(const char *section, const char *key, enum setting *setting, struct fault *fault);
// Whether a device, a client or a bus of this name can have settings.
bool setting_check_owner(const char *name, struct fault *fault);

struct setting_value setting_default(enum setting setting);
// A relative path is taken from `folder`. The value's text is kept in `buffer`. The message says
// what was expected.
bool setting_parse(enum setting setting, const char *text, const char *folder,
		   struct setting_value *value, char buffer[PATH_MAX], struct fault *fault);
// Formats a value in the syntax that setting_parse() reads.
void setting_format(enum setting setting, struct setting_value value, char text[PATH_MAX]);
// What a value of SETTING_CHANNELS says. It has no channels for `auto`.
struct wiring setting_wiring(const char *text);

#endif
