#include "settings/config.h"

#include <argz.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "settings/file.h"

#define SYSTEM_FILE "/etc/ffsnd/ffsnd.conf"
#define BAD_LINES_MAX 20 // that are listed

bool config_choose(struct settings *settings, const char *path, struct fault *fault) {
	char folder[PATH_MAX];
	bool is_relative = *path != '/' && getcwd(folder, sizeof(folder));
	return snprintf(settings->config_path, PATH_MAX, "%s%s%s", is_relative ? folder : "",
			is_relative ? "/" : "", path) < PATH_MAX ||
	       fault_from_errno(fault, ENAMETOOLONG, "--config");
}

static void note_bad_line(void *context, const struct fault *fault) {
	struct text_list *list = &((struct settings *)context)->bad_lines;
	size_t count = argz_count(list->bytes, list->size);
	if (count <= BAD_LINES_MAX) {
		argz_add(&list->bytes, &list->size,
			 count < BAD_LINES_MAX ? fault->message : "there are more bad lines");
	}
}

static bool read_file(struct settings *settings, const char *path, struct fault *fault) {
	return setting_file_read_config(path, &settings->layers[SOURCE_CONFIG], note_bad_line,
					settings, fault) &&
	       (argz_add(&settings->config_files.bytes, &settings->config_files.size, path) == 0 ||
		fault_no_memory(fault));
}

static void read_if_there(struct settings *settings, const char *path) {
	struct fault fault;
	if (!read_file(settings, path, &fault) && fault.code != FAULT_NOT_FOUND) {
		note_bad_line(settings, &fault);
	}
}

// Editors and package managers leave other files behind.
static int is_drop_in(const struct dirent *entry) {
	return fnmatch("*.conf", entry->d_name, FNM_PERIOD) == 0;
}

static void read_with_drop_ins(struct settings *settings, const char *file) {
	char path[PATH_MAX + NAME_MAX + 4];
	struct dirent **entries = NULL;
	read_if_there(settings, file);
	snprintf(path, sizeof(path), "%s.d", file);
	int count = scandir(path, &entries, is_drop_in, alphasort);
	if (count < 0 && errno != ENOENT && errno != ENOTDIR) {
		struct fault fault;
		fault_from_errno(&fault, errno, path);
		note_bad_line(settings, &fault);
	}
	for (int i = 0; i < count; i++) {
		snprintf(path, sizeof(path), "%s.d/%s", file, entries[i]->d_name);
		read_if_there(settings, path);
		free(entries[i]);
	}
	free(entries);
}

static void clear_list(struct text_list *list) {
	free(list->bytes);
	*list = (struct text_list){0};
}

bool config_read(struct settings *settings, struct fault *fault) {
	layer_release(&settings->layers[SOURCE_CONFIG]);
	clear_list(&settings->config_files);
	clear_list(&settings->bad_lines);
	if (*settings->config_path) {
		// /dev/null is the usual way to ask for no settings, and no other device is read.
		return strcmp(settings->config_path, "/dev/null") == 0 ||
		       read_file(settings, settings->config_path, fault);
	}
	const char *system = getenv("FFSND_SYSTEM_CONFIG");
	read_with_drop_ins(settings, system && *system == '/' ? system : SYSTEM_FILE);
	char own[PATH_MAX];
	settings_find_xdg_file(own, "XDG_CONFIG_HOME", ".config", "ffsnd.conf");
	if (*own) {
		read_with_drop_ins(settings, own);
	}
	return true;
}

void config_check_log_file(struct settings *settings) {
	const char *path = settings_text(settings, SETTING_LOG_FILE);
	if (!path) {
		return;
	}
	char folder[PATH_MAX];
	snprintf(folder, sizeof(folder), "%s", path);
	int file = open(path, O_WRONLY | O_APPEND | O_NONBLOCK | O_CLOEXEC);
	if (file >= 0) {
		close(file);
	} else if (errno != ENOENT || access(dirname(folder), W_OK | X_OK) != 0) {
		fault_from_errno(&settings->log_fault, errno, path);
		fault_prefix(&settings->log_fault, "%s", setting_name(SETTING_LOG_FILE).full);
	}
}
