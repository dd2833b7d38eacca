#include "ffsndctl/launch/wine.h"

#include <dirent.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/wine.h"
#include "ffsndctl/launch/child.h"
#include "ffsndctl/launch/prefix.h"
#include "ffsndctl/launch/relay.h"
#include "ffsndctl/support/terminal.h"
#include "ffsndctl/support/text.h"

#define OVERRIDE "dsound=n,b"
#define PREFIX_ASSIGNMENT "WINEPREFIX="

static const char *last_part(const char *path) {
	const char *slash = strrchr(path, '/');
	return slash ? slash + 1 : path;
}

static bool is_one_of(const char *name, const char *const *names) {
	while (*names && strcasecmp(name, *names) != 0) {
		names++;
	}
	return *names;
}

static bool is_wine(const char *word) {
	return is_one_of(last_part(word),
			 (const char *[]){"wine", "wine32", "wine64", "wine-stable",
					  "wine-development", "wine-staging", NULL});
}

static bool is_windows_program(const char *word) {
	const char *extension = strrchr(word, '.');
	return extension && !strcasecmp(extension, ".exe");
}

static const char *variable(const char *name) {
	const char *value = getenv(name);
	return value && *value ? value : NULL;
}

bool wine_is_wanted(char *const *words) {
	for (; words && *words; words++) {
		if (is_wine(*words) || is_windows_program(*words)) {
			return true;
		}
	}
	return variable("WINEPREFIX");
}

// Of two settings for one DLL, Wine takes the later.
char *wine_overrides(void) {
	const char *earlier = variable("WINEDLLOVERRIDES");
	return text_format("%s%s" OVERRIDE, earlier ? earlier : "", earlier ? ";" : "");
}

// Wine's own shortcuts run `env WINEPREFIX=FOLDER wine PROGRAM`.
static char *find_prefix(char *const *words) {
	for (; *words; words++) {
		if (text_starts_with(*words, PREFIX_ASSIGNMENT)) {
			return must(strdup(*words + strlen(PREFIX_ASSIGNMENT)));
		}
	}
	const char *proton = variable("STEAM_COMPAT_DATA_PATH"), *home = variable("HOME");
	return proton                   ? text_format("%s/pfx", proton)
	       : variable("WINEPREFIX") ? must(strdup(variable("WINEPREFIX")))
					: text_format("%s/.wine", home ? home : "");
}

// Wine would make it as the game starts, which is too late.
static void create_prefix(char *const *words) {
	size_t count = 0;
	while (words[count] && !is_wine(words[count])) {
		count++;
	}
	if (words[count++]) {
		char **command = must(calloc(count + 2, sizeof(*command)));
		memcpy(command, words, count * sizeof(*command));
		command[count] = "wineboot";
		child_run(command, NULL);
		free(command);
	}
}

static void warn_of_own_dll(const char *program) {
	char *copy = must(strdup(program));
	const char *folder = dirname(copy);
	DIR *entries = access(program, F_OK) == 0 ? opendir(folder) : NULL;
	for (const struct dirent *entry; entries && (entry = readdir(entries));) {
		if (!strcasecmp(entry->d_name, "dsound.dll")) {
			terminal_line(stderr,
				      "ffsndctl: warning: %s will pass the drop-in by, and load "
				      "%s/%s; rename that file to play through ffsnd",
				      program, folder, entry->d_name);
		}
	}
	if (entries) {
		closedir(entries);
	}
	free(copy);
}

static bool begin(struct wine_run *run, const char *prefix, const char *dlls,
		  const char *socket_path, struct fault *fault) {
	if (!socket_path) {
		return fault_set(
			fault, FAULT_NOT_FOUND,
			"cannot find ffsndd: neither FFSND_SOCKET nor XDG_RUNTIME_DIR is set");
	}
	if (!(run->prefix = prefix_install(prefix, dlls, fault)) ||
	    !(run->relay = relay_start(socket_path, fault))) {
		wine_end(run);
		return false;
	}
	return true;
}

bool wine_begin(struct wine_run *run, char *const *words, const char *drop_ins,
		const char *socket_path, struct fault *fault) {
	for (char *const *word = words; *word; word++) {
		if (is_windows_program(*word)) {
			warn_of_own_dll(*word);
		}
	}
	char *prefix = find_prefix(words), *dlls = text_format("%s/dsound", drop_ins);
	char *sample = text_format("%s/win32/dsound.dll", dlls);
	bool done = true, has_dlls = access(sample, F_OK) == 0;
	if (has_dlls && !prefix_exists(prefix)) {
		create_prefix(words);
	}
	if (!has_dlls) {
		terminal_line(
			stderr,
			"ffsndctl: warning: Wine will use its own DirectSound: %s is missing; "
			"install the package ffsnd-wine",
			sample);
	} else if (!prefix_exists(prefix)) {
		terminal_line(stderr,
			      "ffsndctl: warning: Wine will use its own DirectSound: %s is not a "
			      "prefix; name the game's in WINEPREFIX",
			      prefix);
	} else {
		done = begin(run, prefix, dlls, socket_path, fault);
	}
	free(sample);
	free(dlls);
	free(prefix);
	return done;
}

bool wine_end(struct wine_run *run) {
	bool was_used = run->relay && relay_stop(run->relay);
	if (run->prefix) {
		prefix_restore(run->prefix);
	}
	*run = (struct wine_run){0};
	return was_used;
}

// Wine names each process after its Windows program, and all of them run its loader.
bool wine_is_program(pid_t pid) {
	static const char *const services[] = {
		"conhost.exe",  "explorer.exe", "plugplay.exe",   "rpcss.exe",
		"services.exe", "svchost.exe",  "winedevice.exe", NULL};
	char loader[PATH_MAX] = "";
	if (readlink(label_format("/proc/%d/exe", (int)pid).text, loader, sizeof(loader) - 1) < 0 ||
	    !text_starts_with(last_part(loader), "wine") ||
	    text_starts_with(last_part(loader), "wineserver")) {
		return false;
	}
	size_t size;
	char *name = text_read_file(label_format("/proc/%d/comm", (int)pid).text, PATH_MAX, &size,
				    &(struct fault){0});
	if (name) {
		name[strcspn(name, "\n")] = '\0';
	}
	bool is_program = name && !is_one_of(name, services);
	free(name);
	return is_program;
}
