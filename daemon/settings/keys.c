#include "settings/keys.h"

#include <ctype.h>
#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/nearest.h"
#include "protocol/schema.h"

#define LIST_SEPARATORS ", \t"

enum type {
	TYPE_NUMBER,
	TYPE_INTEGER,
	TYPE_BOOLEAN,
	TYPE_LAYOUT,
	TYPE_SPEAKERS,
	TYPE_WIRING,
	TYPE_DEVICE,
	TYPE_PORT,
	TYPE_PATH,
};

// A rule without a key stands for a run of settings, one for each of `keys`.
struct rule {
	const char *section, *key;
	enum type type;
	double min, max, initial;
	const char *const *keys;
};

static const struct rule rules[SETTING_COUNT] = {
	[SETTING_DEVICE] = {"output", "device", TYPE_DEVICE},
	[SETTING_HRTF] = {"output", "hrtf", TYPE_PATH},
	[SETTING_LOG_FILE] = {"daemon", "log_file", TYPE_PATH},
	[SETTING_INSTRUMENTS] = {"daemon", "instruments", TYPE_PATH},
	[SETTING_OPL_BANK] = {"daemon", "opl_bank", TYPE_PATH},
	[SETTING_MIDI_PORT] = {"output", "midi_port", TYPE_PORT},
	[SETTING_CHANNELS] = {"output", "channels", TYPE_WIRING},
	[SETTING_ROUTE] = {"output", "route", TYPE_DEVICE},
	[SETTING_LAYOUT] = {"output", "layout", TYPE_LAYOUT, .initial = LAYOUT_AUTO},
	[SETTING_RATE] = {"output", "rate", TYPE_INTEGER, 8000, 192000, 48000},
	[SETTING_QUANTUM] = {"output", "quantum", TYPE_INTEGER, 16, 8192, 256},
	[SETTING_UPMIX] = {"output", "upmix", TYPE_BOOLEAN},
	[SETTING_CROSSOVER_HZ] = {"output", "crossover_hz", TYPE_NUMBER, 0, 500},
	[SETTING_DISABLED] = {"output", "disabled", TYPE_SPEAKERS},
	[SETTING_VOICES] = {"daemon", "voices", TYPE_INTEGER, 1, MIX_SLOTS_MAX, 32},
	[SETTING_MEMORY_MIB] = {"daemon", "memory_mib", TYPE_INTEGER, 1, 1 << 20, 1024},
	[SETTING_PRELOAD_INSTRUMENTS] = {"daemon", "preload_instruments", TYPE_BOOLEAN},
	[SETTING_TRIM_DB] = {"trim_db", NULL, TYPE_NUMBER, -60, 24, 0, speaker_choices},
	[SETTING_DELAY_MS] = {"delay_ms", NULL, TYPE_NUMBER, 0, SPEAKER_DELAY_MAX_MS, 0,
			      speaker_choices},
	[SETTING_VOLUME] = {"volume", NULL, TYPE_NUMBER, 0, VOLUME_MAX, 1, bus_choices},
	[SETTING_MUTE] = {"mute", NULL, TYPE_BOOLEAN, .keys = bus_choices},
};

static struct rule rule_of(enum setting setting) {
	unsigned first = setting;
	while (!rules[first].section) {
		first--;
	}
	struct rule rule = rules[first];
	rule.key = rule.key ? rule.key : rule.keys[setting - first];
	return rule;
}

struct setting_name setting_name(enum setting setting) {
	struct rule rule = rule_of(setting);
	struct setting_name name = {rule.section, rule.key};
	snprintf(name.full, sizeof(name.full), "%s.%s", rule.section, rule.key);
	return name;
}

const char *setting_scope_name(enum setting_scope scope) {
	static const char *const names[] = {"", "device", "client", "bus"};
	return names[scope];
}

struct setting_path setting_path(struct setting_key key) {
	struct setting_path path;
	const char *slash = key.owner ? "/" : "";
	snprintf(path.text, sizeof(path.text), "%s%s%s%s%s", setting_scope_name(key.scope), slash,
		 key.owner ? key.owner : "", slash, setting_name(key.setting).full);
	return path;
}

const char *setting_owner_name(enum setting_scope scope, const char *typed) {
	for (int i = 0; scope == SCOPE_BUS && bus_choices[i]; i++) {
		if (strcasecmp(typed, bus_choices[i]) == 0) {
			return bus_choices[i];
		}
	}
	return typed;
}

bool setting_has_scope(enum setting setting, enum setting_scope scope) {
	switch (scope) {
	case SCOPE_DEVICE:
		return setting == SETTING_LAYOUT || setting == SETTING_CHANNELS ||
		       setting == SETTING_CROSSOVER_HZ || setting == SETTING_DISABLED ||
		       (setting >= SETTING_TRIM_DB && setting < SETTING_VOLUME);
	case SCOPE_CLIENT:
		return setting == SETTING_ROUTE || setting >= SETTING_VOLUME;
	case SCOPE_BUS:
		return setting == SETTING_ROUTE;
	default:
		return setting != SETTING_ROUTE;
	}
}

struct setting_key setting_key_on(const char *device, enum setting setting) {
	return *device && setting_has_scope(setting, SCOPE_DEVICE)
		       ? (struct setting_key){setting, SCOPE_DEVICE, device}
		       : (struct setting_key){setting};
}

static bool is_spelling_of(const char *typed, const char *name) {
	for (; *typed && *name; typed++, name++) {
		if (tolower(*typed == '-' ? '_' : (unsigned char)*typed) != tolower(*name)) {
			return false;
		}
	}
	return *typed == *name;
}

// Text pasted from a web page may have these, and they look like spaces.
static const char *lookalike_hint(const char *text) {
	return strstr(text, "\u00a0") ? ", with a no-break space" : "";
}

// Ranks by key first and by section second, so that a key under the wrong heading is found.
static struct setting_name nearest_setting(const char *section, const char *key) {
	const char *dot = strrchr(key, '.');
	struct nearest keys = nearest_begin(dot ? dot + 1 : key, strlen(dot ? dot + 1 : key));
	struct nearest sections = dot ? nearest_begin(key, (size_t)(dot - key))
				      : nearest_begin(section, strlen(section));
	for (enum setting setting = 0; setting < SETTING_COUNT; setting++) {
		nearest_offer(&keys, rule_of(setting).key);
	}
	for (enum setting setting = 0; setting < SETTING_COUNT; setting++) {
		if (strcmp(rule_of(setting).key, keys.best) == 0) {
			nearest_offer(&sections, rule_of(setting).section);
		}
	}
	return (struct setting_name){sections.best, keys.best};
}

// SECTION.KEY, or KEY alone where `section` is empty or the setting's own.
static bool is_name_of(enum setting setting, const char *section, const char *key) {
	char typed[64];
	const char *dot = strchr(key, '.');
	if (dot) {
		snprintf(typed, sizeof(typed), "%.*s", (int)(dot - key), key);
		section = typed;
		key = dot + 1;
	}
	struct rule rule = rule_of(setting);
	int alias = choice_find_alias(rule.keys, key, strlen(key));
	return ((!dot && !*section) || is_spelling_of(section, rule.section)) &&
	       is_spelling_of(alias < 0 ? key : rule.keys[alias], rule.key);
}

bool setting_find(const char *section, const char *key, enum setting *setting,
		  struct fault *fault) {
	const char *found_in = NULL;
	for (enum setting candidate = 0; candidate < SETTING_COUNT; candidate++) {
		struct setting_name name = setting_name(candidate);
		if (!is_name_of(candidate, section, key)) {
			continue;
		}
		if (found_in) {
			return fault_set(fault, FAULT_BAD_ARGUMENT, "%s: put it under [%s] or [%s]",
					 key, found_in, name.section);
		}
		found_in = name.section;
		*setting = candidate;
	}
	if (found_in) {
		return true;
	}
	struct setting_name nearest = nearest_setting(section, key);
	return fault_set(fault, FAULT_BAD_ARGUMENT,
			 "%.64s%s%.64s: no such key%s; the nearest is %s, under [%s]", section,
			 *section ? "." : "", key, lookalike_hint(key), nearest.key,
			 nearest.section);
}

struct setting_value setting_default(enum setting setting) {
	static const char *const texts[SETTING_COUNT] = {
		[SETTING_DEVICE] = "default", [SETTING_HRTF] = "",
		[SETTING_OPL_BANK] = "",      [SETTING_LOG_FILE] = "",
		[SETTING_INSTRUMENTS] = "",   [SETTING_CHANNELS] = "auto",
		[SETTING_ROUTE] = "default",  [SETTING_MIDI_PORT] = ""};
	return (struct setting_value){rule_of(setting).initial, texts[setting]};
}

static bool refuse(struct fault *fault, const char *expected, const char *text) {
	return fault_set(fault, FAULT_BAD_ARGUMENT, "expected %s, got \"%.80s\"%s", expected, text,
			 lookalike_hint(text));
}

static int find_word(const char *const *words, const char *text, size_t length) {
	for (int i = 0; words[i]; i++) {
		if (strlen(words[i]) == length && strncasecmp(words[i], text, length) == 0) {
			return i;
		}
	}
	return choice_find_alias(words, text, length);
}

static bool parse_number(struct rule rule, const char *text, double *number, struct fault *fault) {
	char *end = NULL, expected[64];
	*number = strtod(text, &end);
	bool is_whole = rule.type == TYPE_INTEGER;
	snprintf(expected, sizeof(expected), "%s from %.0f to %.0f",
		 is_whole ? "an integer" : "a number", rule.min, rule.max);
	return (*text && !*end && *number >= rule.min && *number <= rule.max &&
		(!is_whole || *number == floor(*number))) ||
	       refuse(fault, expected, text);
}

static bool parse_boolean(const char *text, double *number, struct fault *fault) {
	static const char *const words[] = {"false", "true", "no", "yes", "off",
					    "on",    "0",    "1",  NULL};
	int index = find_word(words, text, strlen(text));
	*number = index % 2;
	return index >= 0 || refuse(fault, "true or false", text);
}

static bool parse_layout(const char *text, double *number, struct fault *fault) {
	*number = find_word(layout_choices, text, strlen(text));
	return *number >= 0 ||
	       refuse(fault, "auto, mono, stereo, headphones, 2.1, quad, 4.1, 5.1 or 7.1", text);
}

static bool parse_speakers(const char *text, double *number, struct fault *fault) {
	speaker_set speakers = 0;
	text = strcasecmp(text, "none") == 0 ? "" : text;
	for (const char *word = text; *(word += strspn(word, LIST_SEPARATORS));) {
		size_t length = strcspn(word, LIST_SEPARATORS);
		int speaker = find_word(speaker_choices, word, length);
		if (speaker < 0) {
			return refuse(fault,
				      "none, or a list of FL, FR, FC, LFE, RL, RR, SL and SR",
				      text);
		}
		speakers |= SPEAKER_BIT(speaker);
		word += length;
	}
	*number = speakers;
	return true;
}

static bool read_wiring(const char *text, struct wiring *wiring, struct fault *fault) {
	*wiring = (struct wiring){WIRING_SETTING};
	if (!*text || strcasecmp(text, "auto") == 0) {
		return true;
	}
	for (const char *word = text; *(word += strspn(word, LIST_SEPARATORS));) {
		size_t length = strcspn(word, LIST_SEPARATORS);
		int speaker = length == 1 && *word == *NO_SPEAKER_WORD
				      ? SPEAKER_NONE
				      : find_word(speaker_choices, word, length);
		if (speaker < 0 || wiring->count == DEVICE_CHANNELS_MAX) {
			return refuse(fault,
				      "auto, or up to 64 of FL, FR, FC, LFE, RL, RR, SL, SR and -",
				      text);
		}
		if (wiring_speakers(wiring) & SPEAKER_BIT(speaker)) {
			return refuse(fault, "each speaker on one channel only", text);
		}
		wiring->speakers[wiring->count++] = (uint8_t)speaker;
		word += length;
	}
	return (wiring_speakers(wiring) & ~SPEAKER_BIT(SPEAKER_LFE)) ||
	       refuse(fault, "at least one speaker besides the LFE", text);
}

struct wiring setting_wiring(const char *text) {
	struct wiring wiring;
	read_wiring(text, &wiring, &(struct fault){0});
	return wiring;
}

static bool parse_wiring(const char *text, char tidy[PATH_MAX], struct fault *fault) {
	struct wiring wiring;
	if (!read_wiring(text, &wiring, fault)) {
		return false;
	}
	char *end = stpcpy(tidy, wiring.count ? "" : "auto");
	for (unsigned channel = 0; channel < wiring.count; channel++) {
		enum speaker speaker = wiring.speakers[channel];
		end = stpcpy(stpcpy(end, channel ? ", " : ""),
			     speaker == SPEAKER_NONE ? NO_SPEAKER_WORD : speaker_name(speaker));
	}
	return true;
}

bool setting_check_owner(const char *name, struct fault *fault) {
	bool is_plain = *name && strlen(name) <= NAME_BYTES_MAX;
	for (const char *letter = name; *letter; letter++) {
		is_plain = is_plain && !iscntrl((unsigned char)*letter);
	}
	return is_plain ||
	       refuse(fault, "a name of 1 to 255 bytes, with no control character", name);
}

static bool parse_device(const char *text, char name[PATH_MAX], struct fault *fault) {
	snprintf(name, PATH_MAX, "%s", strcasecmp(text, "default") == 0 ? "default" : text);
	return setting_check_owner(text, fault);
}

static bool parse_path(const char *text, const char *folder, char path[PATH_MAX],
		       struct fault *fault) {
	const char *home = getenv("HOME");
	if (home && strncmp(text, "~/", 2) == 0) {
		folder = home;
		text += 2;
	}
	int length = *text && *text != '/' ? snprintf(path, PATH_MAX, "%s/%s", folder, text)
					   : snprintf(path, PATH_MAX, "%s", text);
	return length < PATH_MAX || refuse(fault, "a shorter path", text);
}

bool setting_parse(enum setting setting, const char *text, const char *folder,
		   struct setting_value *value, char buffer[PATH_MAX], struct fault *fault) {
	struct rule rule = rule_of(setting);
	*value = (struct setting_value){.text = setting < SETTING_TEXT_COUNT ? buffer : NULL};
	double *number = &value->number;
	switch (rule.type) {
	case TYPE_BOOLEAN:
		return parse_boolean(text, number, fault);
	case TYPE_LAYOUT:
		return parse_layout(text, number, fault);
	case TYPE_SPEAKERS:
		return parse_speakers(text, number, fault);
	case TYPE_WIRING:
		return parse_wiring(text, buffer, fault);
	case TYPE_DEVICE:
		return parse_device(text, buffer, fault);
	case TYPE_PORT:
		snprintf(buffer, PATH_MAX, "%s", text);
		return !*text || setting_check_owner(text, fault);
	case TYPE_PATH:
		return parse_path(text, folder, buffer, fault);
	default:
		return parse_number(rule, text, number, fault);
	}
}

// The fewest digits that give the mixer the same float again.
static void format_number(float number, char text[PATH_MAX]) {
	int digits = FLT_DIG;
	do {
		snprintf(text, PATH_MAX, "%.*g", digits++, number);
	} while ((float)strtod(text, NULL) != number);
}

static void format_speakers(speaker_set speakers, char text[PATH_MAX]) {
	char *end = text;
	*end = '\0';
	for (enum speaker speaker = 0; speaker < SPEAKER_COUNT; speaker++) {
		if (speakers & SPEAKER_BIT(speaker)) {
			end = stpcpy(stpcpy(end, end == text ? "" : ", "), speaker_name(speaker));
		}
	}
}

void setting_format(enum setting setting, struct setting_value value, char text[PATH_MAX]) {
	double number = value.number;
	switch (rule_of(setting).type) {
	case TYPE_NUMBER:
		format_number((float)number, text);
		break;
	case TYPE_INTEGER:
		snprintf(text, PATH_MAX, "%.0f", number);
		break;
	case TYPE_BOOLEAN:
		snprintf(text, PATH_MAX, "%s", number != 0 ? "true" : "false");
		break;
	case TYPE_LAYOUT:
		snprintf(text, PATH_MAX, "%s", layout_choices[(int)number]);
		break;
	case TYPE_SPEAKERS:
		format_speakers((speaker_set)number, text);
		break;
	default:
		snprintf(text, PATH_MAX, "%s", value.text);
	}
}
