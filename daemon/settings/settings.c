#include "settings/settings.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "settings/file.h"

void settings_init(struct settings *settings) {
	*settings = (struct settings){0};
	layer_fill_defaults(&settings->layers[SOURCE_DEFAULT]);
}

static const char *working_folder(char folder[PATH_MAX]) {
	return getcwd(folder, PATH_MAX) ? folder : ".";
}

bool settings_set_flag(struct settings *settings, enum setting setting, const char *text,
		       struct fault *fault) {
	char folder[PATH_MAX];
	return layer_parse(&settings->layers[SOURCE_FLAG], setting, text, working_folder(folder),
			   fault) ||
	       fault_prefix(fault, "--%s", setting_name(setting).key);
}

// By the XDG Base Directory Specification, a relative path in the variable does not count.
static void find_xdg_file(char path[PATH_MAX], const char *variable, const char *under_home,
			  const char *name) {
	const char *base = getenv(variable), *home = getenv("HOME");
	if (base && *base == '/') {
		snprintf(path, PATH_MAX, "%s/ffsnd/%s", base, name);
	} else if (home && *home) {
		snprintf(path, PATH_MAX, "%s/%s/ffsnd/%s", home, under_home, name);
	}
}

bool settings_read_config(struct settings *settings, struct fault *fault) {
	// /dev/null is the usual way to ask for no settings, and no other device is read.
	if (!*settings->config_path || strcmp(settings->config_path, "/dev/null") == 0) {
		return true;
	}
	settings->config_was_read = setting_file_read(settings->config_path, SETTING_FILE_CONFIG,
						      &settings->layers[SOURCE_CONFIG], fault);
	return settings->config_was_read ||
	       (fault->code == FAULT_NOT_FOUND && !settings->config_is_required);
}

static void read_saved(struct settings *settings) {
	struct fault fault;
	find_xdg_file(settings->saved_path, "XDG_STATE_HOME", ".local/state", "saved.conf");
	if (*settings->saved_path &&
	    !setting_file_read(settings->saved_path, SETTING_FILE_SAVED,
			       &settings->layers[SOURCE_SAVED], &fault) &&
	    fault.code != FAULT_NOT_FOUND) {
		settings_forget_saved(settings);
		settings->saved_fault = fault;
	}
}

bool settings_read_files(struct settings *settings, const char *config, bool with_saved,
			 struct fault *fault) {
	char folder[PATH_MAX];
	settings->config_is_required = config;
	if (!config) {
		find_xdg_file(settings->config_path, "XDG_CONFIG_HOME", ".config", "ffsnd.conf");
	} else if (snprintf(settings->config_path, PATH_MAX, "%s%s%s",
			    *config == '/' ? "" : working_folder(folder), *config == '/' ? "" : "/",
			    config) >= PATH_MAX) {
		return fault_from_errno(fault, ENAMETOOLONG, "--config");
	}
	if (with_saved) {
		read_saved(settings);
	}
	return settings_read_config(settings, fault);
}

enum setting_source settings_source(const struct settings *settings, enum setting setting) {
	enum setting_source source = settings->overrides_flag[setting] ? SOURCE_SAVED : SOURCE_FLAG;
	while (!settings->layers[source].given[setting]) {
		source--;
	}
	return source;
}

const char *settings_source_name(enum setting_source source) {
	static const char *const names[] = {"default", "config", "saved", "flag"};
	return names[source];
}

double settings_number(const struct settings *settings, enum setting setting) {
	return settings->layers[settings_source(settings, setting)].numbers[setting];
}

unsigned settings_unsigned(const struct settings *settings, enum setting setting) {
	return (unsigned)settings_number(settings, setting);
}

const char *settings_text(const struct settings *settings, enum setting setting) {
	const char *text = settings->layers[settings_source(settings, setting)].texts[setting];
	return *text ? text : NULL;
}

const char *settings_route(const struct settings *settings, enum route_kind kind,
			   const char *name) {
	return route_list_find(&settings->layers[SOURCE_SAVED].routes, kind, name);
}

void settings_list_routes(const struct settings *settings, struct route_list *list) {
	*list = settings->layers[SOURCE_SAVED].routes;
}

void settings_change(struct settings *settings, const struct setting_layer *changes) {
	layer_merge(&settings->layers[SOURCE_SAVED], changes);
	for (enum setting setting = 0; setting < SETTING_COUNT; setting++) {
		settings->overrides_flag[setting] |= changes->given[setting];
	}
}

void settings_forget_saved(struct settings *settings) {
	settings->layers[SOURCE_SAVED] = (struct setting_layer){0};
	memset(settings->overrides_flag, 0, sizeof(settings->overrides_flag));
}

// A file that could not be read may be a newer version's, so it is not written over.
static bool set_unread_file_aside(struct settings *settings, struct fault *fault) {
	char aside[PATH_MAX + sizeof(".unread")];
	snprintf(aside, sizeof(aside), "%s.unread", settings->saved_path);
	if (settings->saved_fault.code && rename(settings->saved_path, aside) != 0 &&
	    errno != ENOENT) {
		return fault_from_errno(fault, errno, aside);
	}
	settings->saved_fault.code = FAULT_NONE;
	return true;
}

bool settings_save(struct settings *settings, struct fault *fault) {
	const char *path = settings->saved_path;
	const struct setting_layer *saved = &settings->layers[SOURCE_SAVED];
	if (!*path) {
		return true;
	}
	if (!set_unread_file_aside(settings, fault)) {
		return false;
	}
	if (memchr(saved->given, true, sizeof(saved->given))) {
		return setting_file_write(path, saved, fault);
	}
	return unlink(path) == 0 || errno == ENOENT || fault_from_errno(fault, errno, path);
}
