// The list of settings, with their names in ffsnd.conf, and the parsing and formatting of values.
#ifndef FFSND_SETTING_KEYS_H
#define FFSND_SETTING_KEYS_H

#include <limits.h>

#include "common/fault.h"
#include "mixer/values/params.h"
#include "settings/routes.h"

enum setting {
	// These hold text.
	SETTING_DEVICE,
	SETTING_HRTF,
	SETTING_LOG_FILE,
	SETTING_INSTRUMENTS,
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

// The settings that one source gives. Zeroed, it gives none; it may be copied.
struct setting_layer {
	bool given[SETTING_COUNT];
	double numbers[SETTING_COUNT];
	char texts[SETTING_TEXT_COUNT][PATH_MAX];
	struct route_list routes;
};

struct setting_name {
	const char *section, *key;
	char full[32]; // SECTION.KEY
};

struct setting_name setting_name(enum setting setting);
// Ignores case, and takes `-` for `_`. `section` may be empty if the key is unique.
bool setting_find(const char *section, const char *key, enum setting *setting, struct fault *fault);

void layer_fill_defaults(struct setting_layer *layer);
void layer_set_number(struct setting_layer *layer, enum setting setting, double number);
// A relative path is taken from `folder`. The message says what was expected.
bool layer_parse(struct setting_layer *layer, enum setting setting, const char *text,
		 const char *folder, struct fault *fault);
// Formats a value in the syntax that layer_parse() reads.
void layer_format(const struct setting_layer *layer, enum setting setting, char text[PATH_MAX]);
// Copies each setting that `over` gives into `layer`.
void layer_merge(struct setting_layer *layer, const struct setting_layer *over);

#endif
