#include "client-lib/base/system.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/unmap.h"
#include "common/util.h"

// The game's libraries are not the daemon's, and nor is what systemd told the game.
static bool is_inherited(const char *variable) {
	static const char *const prefixes[] = {"LD_", "LISTEN_", "WATCHDOG_", "NOTIFY_SOCKET="};
	for (size_t i = 0; i < COUNT_OF(prefixes); i++) {
		if (!strncmp(variable, prefixes[i], strlen(prefixes[i]))) {
			return false;
		}
	}
	return true;
}

static char **daemon_environment(void) {
	size_t count = 0;
	while (environ && environ[count]) {
		count++;
	}
	char **variables = calloc(count + 1, sizeof(*variables));
	for (size_t i = 0, kept = 0; variables && i < count; i++) {
		if (is_inherited(environ[i])) {
			variables[kept++] = environ[i];
		}
	}
	return variables;
}

static const char *daemon_program(void) {
	const char *chosen = secure_getenv("FFSND_DAEMON");
	if (chosen && *chosen) {
		return chosen;
	}
	return access(FFSND_DAEMON_PATH, X_OK) == 0 ? FFSND_DAEMON_PATH : "ffsndd";
}

static int choose_files(posix_spawn_file_actions_t *actions, int errors) {
	int error = posix_spawn_file_actions_adddup2(actions, errors, STDERR_FILENO);
	for (int file = STDIN_FILENO; file <= STDOUT_FILENO && !error; file++) {
		error = posix_spawn_file_actions_addopen(actions, file, "/dev/null", O_RDWR, 0);
	}
	return error ? error : posix_spawn_file_actions_addclosefrom_np(actions, STDERR_FILENO + 1);
}

// Unlike fork(), posix_spawn() runs none of the game's handlers and copies none of its memory.
static int spawn(pid_t *pid, const char *program, const char *socket_path, int errors) {
	sigset_t none, all;
	sigemptyset(&none);
	sigfillset(&all);
	posix_spawnattr_t attributes;
	posix_spawnattr_init(&attributes);
	posix_spawnattr_setsigmask(&attributes, &none);
	posix_spawnattr_setsigdefault(&attributes, &all);
	posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF |
						      POSIX_SPAWN_SETSID);
	posix_spawn_file_actions_t actions;
	posix_spawn_file_actions_init(&actions);
	char **variables = daemon_environment();
	int error = variables ? choose_files(&actions, errors) : ENOMEM;
	if (!error) {
		const char *words[] = {program, "--autostart", "--socket", socket_path, NULL};
		error = posix_spawnp(pid, program, &actions, &attributes, (char *const *)words,
				     variables);
	}
	free(variables);
	posix_spawn_file_actions_destroy(&actions);
	posix_spawnattr_destroy(&attributes);
	return error;
}

int starter_spawn(struct starter *starter, const char *socket_path, const char **program) {
	*program = daemon_program();
	int ends[2];
	if (pipe2(ends, O_CLOEXEC | O_NONBLOCK)) {
		return errno;
	}
	pid_t pid = 0;
	int error = spawn(&pid, *program, socket_path, ends[1]);
	close(ends[1]);
	if (error) {
		close(ends[0]);
	} else {
		*starter = (struct starter){pid, ends[0]};
	}
	return error;
}

bool starter_reap(struct starter *starter, char *complaint, size_t capacity) {
	// It fails with ECHILD if the game has reaped it, or ignores SIGCHLD.
	if (waitpid(starter->pid, NULL, WNOHANG) == 0) {
		return false;
	}
	ssize_t size = read(starter->errors, complaint, capacity - 1);
	complaint[size > 0 ? size : 0] = '\0';
	complaint[strcspn(complaint, "\n")] = '\0';
	close(starter->errors);
	*starter = (struct starter){0};
	return true;
}

void starter_cancel(struct starter *starter) {
	char complaint[1];
	if (starter->pid && !starter_reap(starter, complaint, sizeof(complaint))) {
		kill(starter->pid, SIGKILL);
		TEMP_FAILURE_RETRY(waitpid(starter->pid, NULL, 0));
		close(starter->errors);
	}
}

// A socket that brought no descriptor may lead to another machine, so the path is not tried.
void *system_map(int descriptor, const char *path, size_t size, bool writable) {
	(void)path;
	if (descriptor < 0) {
		return NULL;
	}
	struct stat status;
	void *memory = fstat(descriptor, &status) == 0 && status.st_size == (off_t)size
			       ? mmap(NULL, size, writable ? PROT_READ | PROT_WRITE : PROT_READ,
				      MAP_SHARED, descriptor, 0)
			       : MAP_FAILED;
	close(descriptor);
	return memory == MAP_FAILED ? NULL : memory;
}

void system_unmap(const void *memory, size_t size) {
	unmap((void *)memory, size);
}
