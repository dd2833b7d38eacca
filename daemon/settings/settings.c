#include "settings/settings.h"

#include <argz.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool copy_list(struct text_list *copy, const struct text_list *list) {
	*copy = (struct text_list){0};
	return !list->size || argz_append(&copy->bytes, &copy->size, list->bytes, list->size) == 0;
}

bool settings_copy(struct settings *copy, const struct settings *settings, struct fault *fault) {
	*copy = *settings;
	bool copied = copy_list(&copy->config_files, &settings->config_files);
	copied &= copy_list(&copy->bad_lines, &settings->bad_lines);
	for (enum setting_source source = 0; source < SOURCE_COUNT; source++) {
		copy->layers[source] = (struct setting_layer){0};
		copied &= layer_merge(&copy->layers[source], &settings->layers[source], fault);
	}
	return copied || fault_no_memory(fault);
}

void settings_release(struct settings *settings) {
	for (enum setting_source source = 0; source < SOURCE_COUNT; source++) {
		layer_release(&settings->layers[source]);
	}
	free(settings->config_files.bytes);
	free(settings->bad_lines.bytes);
	*settings = (struct settings){0};
}

bool settings_set_flag(struct settings *settings, enum setting setting, const char *text,
		       struct fault *fault) {
	char folder[PATH_MAX];
	return layer_parse(&settings->layers[SOURCE_FLAG], (struct setting_key){setting}, text,
			   getcwd(folder, PATH_MAX) ? folder : ".", fault) ||
	       fault_prefix(fault, "--%s", setting_name(setting).key);
}

// By the specification, a relative path in the variable does not count.
void settings_find_xdg_file(char path[PATH_MAX], const char *variable, const char *under_home,
			    const char *name) {
	const char *base = getenv(variable), *home = getenv("HOME");
	*path = '\0';
	if (base && *base == '/') {
		snprintf(path, PATH_MAX, "%s/ffsnd/%s", base, name);
	} else if (home && *home) {
		snprintf(path, PATH_MAX, "%s/%s/ffsnd/%s", home, under_home, name);
	}
}

static const struct setting_entry *find(const struct settings *settings, enum setting_source source,
					struct setting_key key) {
	const struct setting_layer *layer = &settings->layers[source];
	const struct setting_entry *entry = layer_find(layer, key);
	return entry || key.scope != SCOPE_DEVICE
		       ? entry
		       : layer_find(layer, (struct setting_key){key.setting});
}

enum setting_source settings_source(const struct settings *settings, struct setting_key key) {
	const struct setting_entry *saved = find(settings, SOURCE_SAVED, key);
	enum setting_source source = saved && saved->is_fresh ? SOURCE_SAVED : SOURCE_FLAG;
	while (source != SOURCE_DEFAULT && !find(settings, source, key)) {
		source--;
	}
	return source;
}

struct setting_value settings_get(const struct settings *settings, struct setting_key key) {
	const struct setting_entry *entry = find(settings, settings_source(settings, key), key);
	return entry ? entry->value : setting_default(key.setting);
}

const char *settings_source_name(enum setting_source source) {
	static const char *const names[] = {"default", "config", "saved", "flag"};
	return names[source];
}

const char *settings_next_owner(const struct settings *settings, enum setting_scope scope,
				const char *previous) {
	const char *next = NULL;
	for (enum setting_source source = 0; source < SOURCE_COUNT; source++) {
		const char *owner = layer_next_owner(&settings->layers[source], scope, previous);
		next = owner && (!next || strcmp(owner, next) < 0) ? owner : next;
	}
	return next;
}

double settings_number(const struct settings *settings, enum setting setting) {
	return settings_get(settings, (struct setting_key){setting}).number;
}

unsigned settings_unsigned(const struct settings *settings, enum setting setting) {
	return (unsigned)settings_number(settings, setting);
}

const char *settings_text(const struct settings *settings, enum setting setting) {
	const char *text = settings_get(settings, (struct setting_key){setting}).text;
	return *text ? text : NULL;
}

const char *settings_device(const struct settings *settings, const char *playing) {
	const char *chosen = settings_get(settings, (struct setting_key){SETTING_DEVICE}).text;
	return *playing || strcmp(chosen, setting_default(SETTING_DEVICE).text) == 0 ? playing
										     : chosen;
}

float settings_volume(const struct settings *settings, const char *client, enum bus bus) {
	struct setting_key gain = {SETTING_VOLUME + bus, client ? SCOPE_CLIENT : SCOPE_ALL, client};
	struct setting_key mute = {SETTING_MUTE + bus, gain.scope, client};
	return settings_get(settings, mute).number != 0
		       ? 0
		       : (float)settings_get(settings, gain).number;
}

const char *settings_route(const struct settings *settings, enum setting_scope scope,
			   const char *name) {
	const char *device =
		settings_get(settings, (struct setting_key){SETTING_ROUTE, scope, name}).text;
	return strcmp(device, setting_default(SETTING_ROUTE).text) == 0 ? NULL : device;
}

const char *settings_next_route(const struct settings *settings, struct setting_key *key) {
	key->setting = SETTING_ROUTE;
	for (key->scope = key->owner ? key->scope : SCOPE_CLIENT; key->scope < SCOPE_COUNT;
	     key->scope++) {
		while ((key->owner = settings_next_owner(settings, key->scope, key->owner))) {
			const char *device = settings_route(settings, key->scope, key->owner);
			if (device) {
				return device;
			}
		}
	}
	return NULL;
}

const char *settings_next_error(const struct settings *settings, const char *previous) {
	const struct fault *faults[] = {&settings->log_fault, &settings->saved_fault,
					&settings->lock_fault};
	for (size_t i = 0; i < COUNT_OF(faults); i++) {
		if (!previous && faults[i]->code) {
			return faults[i]->message;
		}
		previous = previous == faults[i]->message ? NULL : previous;
	}
	return argz_next(settings->bad_lines.bytes, settings->bad_lines.size, previous);
}
