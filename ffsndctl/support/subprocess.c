#include "ffsndctl/support/subprocess.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "ffsndctl/support/interrupt.h"
#include "ffsndctl/support/text.h"

#define PATIENCE_MS 3000

char *subprocess_find_beside(const char *relative) {
	char *self = realpath("/proc/self/exe", NULL);
	char *path = self ? text_format("%s/%s", dirname(self), relative) : NULL;
	char *found = path && access(path, X_OK) == 0 ? realpath(path, NULL) : NULL;
	free(path);
	free(self);
	return found;
}

// Looks beside ffsndctl, then in its build tree, and then leaves the search to PATH.
char *subprocess_find_daemon(void) {
	char *path = subprocess_find_beside("ffsndd");
	path = path ? path : subprocess_find_beside("../daemon/ffsndd");
	return path ? path : must(strdup("ffsndd"));
}

static int spawn(const char *const *words, int stream, int output, pid_t *pid) {
	int other = stream == STDOUT_FILENO ? STDERR_FILENO : STDOUT_FILENO;
	posix_spawn_file_actions_t actions;
	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, output, stream);
	posix_spawn_file_actions_addopen(&actions, other, "/dev/null", O_WRONLY, 0);
	int error = posix_spawnp(pid, words[0], &actions, NULL, (char *const *)words, environ);
	posix_spawn_file_actions_destroy(&actions);
	return error;
}

static bool copy_in_time(int in, FILE *out) {
	double deadline_ms = monotonic_ms() + PATIENCE_MS;
	char block[BUFSIZ];
	for (;;) {
		int left_ms = (int)(deadline_ms - monotonic_ms());
		if (left_ms <= 0 || poll(&(struct pollfd){in, POLLIN}, 1, left_ms) <= 0) {
			return false;
		}
		ssize_t size = read(in, block, sizeof(block));
		if (size <= 0) {
			return true;
		}
		fwrite(block, 1, (size_t)size, out);
	}
}

static char *collect(const char *name, pid_t pid, int stream, int in, struct fault *fault) {
	char *text = NULL;
	size_t size = 0;
	FILE *out = must(open_memstream(&text, &size));
	bool in_time = copy_in_time(in, out);
	fclose(out);
	if (!in_time) {
		kill(pid, SIGKILL);
	}
	int status = 0;
	waitpid(pid, &status, 0);
	if (in_time && (status == 0 || stream == STDERR_FILENO)) {
		return text;
	}
	free(text);
	fault_set(fault, in_time ? FAULT_IO : FAULT_BUSY,
		  in_time ? "%s cannot connect" : "%s gets no answer", name);
	return NULL;
}

static char *read_stream(const char *const *words, int stream, struct fault *fault) {
	int ends[2];
	if (pipe2(ends, O_CLOEXEC) < 0) {
		fault_from_errno(fault, errno, words[0]);
		return NULL;
	}
	pid_t pid = 0;
	int error = spawn(words, stream, ends[1], &pid);
	close(ends[1]);
	char *text = error ? NULL : collect(words[0], pid, stream, ends[0], fault);
	if (error) {
		fault_from_errno(fault, error, words[0]);
	}
	close(ends[0]);
	return text;
}

char *subprocess_read(const char *const *words, struct fault *fault) {
	return read_stream(words, STDOUT_FILENO, fault);
}

char *subprocess_read_errors(const char *const *words, struct fault *fault) {
	return read_stream(words, STDERR_FILENO, fault);
}
