#include "ffsndctl/launch/launch.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/launch.h"
#include "ffsndctl/launch/bypass.h"
#include "ffsndctl/launch/child.h"
#include "ffsndctl/launch/wine.h"
#include "ffsndctl/support/interrupt.h"
#include "ffsndctl/support/subprocess.h"
#include "ffsndctl/support/terminal.h"

#define SHELL_SAFE "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+.,:/@%="

static char *find_drop_ins(struct fault *fault) {
	char *built = subprocess_find_beside("../compat");
	char *folder = realpath(built ? built : FFSND_COMPAT_FOLDER, NULL);
	free(built);
	if (!folder) {
		fault_set(fault, FAULT_NOT_FOUND,
			  "the drop-in libraries are not in %s; install the package ffsnd-compat",
			  FFSND_COMPAT_FOLDER);
	}
	return folder;
}

// Behind Wine or Proton, the game is the last word that names a Windows program.
static json_t *name_of_program(char *const *words) {
	const char *name = basename(words[0]);
	size_t length = strlen(name);
	for (; *words; words++) {
		const char *extension = strrchr(*words, '.');
		if (extension && strcasecmp(extension, ".exe") == 0) {
			const char *backslash = strrchr(basename(*words), '\\');
			name = backslash ? backslash + 1 : basename(*words);
			length = (size_t)(extension - name);
		}
	}
	return json_mended_string(name, length);
}

// Takes the value.
static void put(json_t *environment, const char *variable, char *value) {
	json_object_set_new(environment, variable, json_string_nocheck(value));
	free(value);
}

static json_t *make_environment(const struct request *request, const char *folder) {
	json_t *environment = must(json_object());
	const char *earlier = getenv("LD_LIBRARY_PATH");
	put(environment, "LD_LIBRARY_PATH",
	    earlier && *earlier ? text_format("%s:%s", folder, earlier) : must(strdup(folder)));
	put(environment, "FFSND_DAEMON", subprocess_find_daemon());
	if (wine_is_wanted(request->rest)) {
		put(environment, "WINEDLLOVERRIDES", wine_overrides());
	}
	// These two leave out a value that is NULL.
	json_object_set(environment, "FFSND_SOCKET", json_object_get(request->common, "socket"));
	json_object_set(environment, LAUNCH_LAYOUT_VARIABLE,
			json_object_get(request->params, "layout"));
	if (json_has(request->params, "name")) {
		json_object_set(environment, LAUNCH_NAME_VARIABLE,
				json_object_get(request->params, "name"));
	} else if (request->rest) {
		json_object_set_new(environment, LAUNCH_NAME_VARIABLE,
				    name_of_program(request->rest));
	}
	return environment;
}

static void print_assignment(const char *variable, const char *value) {
	const char *quote = value[strspn(value, SHELL_SAFE)] ? "'" : "";
	char *escaped = terminal_escape(value);
	printf("%s=%s", variable, quote);
	for (const char *letter = escaped; *letter; letter++) {
		if (*letter == '\'') {
			fputs("'\\''", stdout);
		} else {
			putchar(*letter);
		}
	}
	puts(quote);
	free(escaped);
}

static void print_environment(const struct request *request, json_t *environment) {
	const char *variable;
	json_t *value;
	json_auto_t *mended = must(json_object());
	json_object_foreach(environment, variable, value) {
		if (request_wants_json(request)) {
			json_object_set_new(mended, variable,
					    json_mended_string(json_string_value(value),
							       json_string_length(value)));
		} else {
			print_assignment(variable, json_string_value(value));
		}
	}
	if (request_wants_json(request)) {
		json_print_line(mended);
	}
}

// Gives the socket that the drop-ins report to, or -1.
static int open_reports(struct fault *fault) {
	struct label name =
		label_format("ffsnd-launch-%d-%08lx", (int)getpid(), (unsigned long)monotonic_ms());
	struct sockaddr_un address = launch_report_address(name.text);
	int reports = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
	if (reports < 0 || bind(reports, (struct sockaddr *)&address, sizeof(address)) < 0) {
		fault_from_errno(fault, errno, "the launcher's socket");
		return -1;
	}
	setenv(LAUNCH_REPORT_VARIABLE, name.text, true);
	return reports;
}

// Returns only if the program cannot be started.
static bool run(const struct request *request, json_t *environment, const char *folder,
		struct fault *fault) {
	char *const *words = request->rest;
	const char *variable;
	json_t *value;
	json_object_foreach(environment, variable, value) {
		setenv(variable, json_string_value(value), true);
	}
	int reports = open_reports(fault);
	struct wine_run wine = {0};
	char *socket_path = request_socket_path(request);
	bool is_ready = reports >= 0 && (!wine_is_wanted(words) ||
					 wine_begin(&wine, words, folder, socket_path, fault));
	free(socket_path);
	if (!is_ready) {
		return false;
	}
	bypass_warn(words[0], folder);
	// A Windows game is often started by a menu that then exits, and needs the relay after
	// that.
	struct child_end end = child_run(words, wine.relay ? wine_is_program : NULL);
	char report;
	if (!wine_end(&wine) && end.started && recv(reports, &report, 1, 0) < 0) {
		terminal_line(
			stderr,
			"ffsndctl: warning: %s ended without connecting to ffsnd: it opened no "
			"sound, or not through the drop-in OpenAL, SDL_mixer or DirectSound",
			words[0]);
	}
	child_exit_alike(end.status);
}

bool launch_command(const struct request *request, struct fault *fault) {
	bool prints = json_true_at(request->params, "print");
	if (!request->rest && !prints) {
		return fault_set(fault, FAULT_BAD_ARGUMENT, "launch: the program is missing");
	}
	char *folder = find_drop_ins(fault);
	if (!folder) {
		return false;
	}
	json_auto_t *environment = make_environment(request, folder);
	if (prints) {
		print_environment(request, environment);
	}
	bool done = prints || run(request, environment, folder, fault);
	free(folder);
	return done;
}
