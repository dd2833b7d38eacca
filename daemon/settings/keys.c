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
	TYPE_NAME,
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
	[SETTING_DEVICE] = {"output", "device", TYPE_NAME},
	[SETTING_HRTF] = {"output", "hrtf", TYPE_PATH},
	[SETTING_LOG_FILE] = {"daemon", "log_file", TYPE_PATH},
	[SETTING_INSTRUMENTS] = {"daemon", "instruments", TYPE_PATH},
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
	[SETTING_VOLUME] = {"volume", NULL, TYPE_NUMBER, 0, 16, 1, bus_choices},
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

bool setting_find(const char *section, const char *key, enum setting *setting,
		  struct fault *fault) {
	const char *found_in = NULL;
	for (enum setting candidate = 0; candidate < SETTING_COUNT; candidate++) {
		struct setting_name name = setting_name(candidate);
		bool in_section = !*section || is_spelling_of(section, name.section);
		if (!is_spelling_of(key, name.full) &&
		    !(in_section && is_spelling_of(key, name.key))) {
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

void layer_set_number(struct setting_layer *layer, enum setting setting, double number) {
	layer->given[setting] = true;
	layer->numbers[setting] = number;
}

void layer_fill_defaults(struct setting_layer *layer) {
	*layer = (struct setting_layer){.texts[SETTING_DEVICE] = "default"};
	for (enum setting setting = 0; setting < SETTING_COUNT; setting++) {
		layer_set_number(layer, setting, rule_of(setting).initial);
	}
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
	return -1;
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
	       refuse(fault, "auto, mono, stereo, headphones, quad, 5.1 or 7.1", text);
}

static bool parse_speakers(const char *text, double *number, struct fault *fault) {
	speaker_set speakers = 0;
	for (const char *word = text; *(word += strspn(word, LIST_SEPARATORS));) {
		size_t length = strcspn(word, LIST_SEPARATORS);
		int speaker = find_word(speaker_choices, word, length);
		if (speaker < 0) {
			return refuse(fault, "a list of FL, FR, FC, LFE, RL, RR, SL and SR", text);
		}
		speakers |= SPEAKER_BIT(speaker);
		word += length;
	}
	*number = speakers;
	return true;
}

static bool parse_name(const char *text, char name[PATH_MAX], struct fault *fault) {
	bool is_plain = *text && strlen(text) <= NAME_BYTES_MAX;
	for (const char *letter = text; *letter; letter++) {
		is_plain = is_plain && !iscntrl((unsigned char)*letter);
	}
	snprintf(name, PATH_MAX, "%s", text);
	return is_plain ||
	       refuse(fault, "a name of 1 to 255 bytes, with no control character", text);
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

bool layer_parse(struct setting_layer *layer, enum setting setting, const char *text,
		 const char *folder, struct fault *fault) {
	struct rule rule = rule_of(setting);
	double *number = &layer->numbers[setting];
	layer->given[setting] = true;
	switch (rule.type) {
	case TYPE_BOOLEAN:
		return parse_boolean(text, number, fault);
	case TYPE_LAYOUT:
		return parse_layout(text, number, fault);
	case TYPE_SPEAKERS:
		return parse_speakers(text, number, fault);
	case TYPE_NAME:
		return parse_name(text, layer->texts[setting], fault);
	case TYPE_PATH:
		return parse_path(text, folder, layer->texts[setting], fault);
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

void layer_format(const struct setting_layer *layer, enum setting setting, char text[PATH_MAX]) {
	double number = layer->numbers[setting];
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
		memcpy(text, layer->texts[setting], PATH_MAX);
	}
}

void layer_merge(struct setting_layer *layer, const struct setting_layer *over) {
	for (unsigned i = 0; i < over->routes.count; i++) {
		route_list_set(&layer->routes, &over->routes.routes[i]);
	}
	for (enum setting setting = 0; setting < SETTING_COUNT; setting++) {
		if (!over->given[setting]) {
			continue;
		}
		layer_set_number(layer, setting, over->numbers[setting]);
		if (setting < SETTING_TEXT_COUNT) {
			memcpy(layer->texts[setting], over->texts[setting], PATH_MAX);
		}
	}
}
