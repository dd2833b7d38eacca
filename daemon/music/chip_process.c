#include "music/chip_process.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/param.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "music/installed.h"

#define PATIENCE_SECONDS 30    // for a process that gets no CPU time, and so meets no limit
#define AHEAD_BYTES (32 << 10) // the kernel doubles it, to a third of a second
#define EXIT_NO_LIBRARY 127    // the dynamic linker's

static int spawn(pid_t *pid, const char *path, int socket) {
	posix_spawn_file_actions_t files;
	posix_spawn_file_actions_init(&files);
	posix_spawn_file_actions_adddup2(&files, socket, STDIN_FILENO);
	posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
	posix_spawn_file_actions_adddup2(&files, STDOUT_FILENO, STDERR_FILENO);
	posix_spawn_file_actions_addclosefrom_np(&files, STDERR_FILENO + 1);
	// It keeps the daemon's blocked signals, so a Ctrl-C leaves it to the daemon to end it.
	char *words[] = {(char[]){"ffsnd-chip"}, (char[]){FFSND_VERSION}, NULL};
	int error = posix_spawn(pid, path, &files, NULL, words, environ);
	posix_spawn_file_actions_destroy(&files);
	return error;
}

static bool launch(struct chip_process *process, struct fault *fault) {
	const char *path = installed_chip(fault);
	int ends[2];
	if (!path) {
		return false;
	}
	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0) {
		return fault_from_errno(fault, errno, path);
	}
	struct timeval patience = {PATIENCE_SECONDS};
	setsockopt(ends[0], SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof(patience));
	setsockopt(ends[0], SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof(patience));
	setsockopt(ends[1], SOL_SOCKET, SO_SNDBUF, &(int){AHEAD_BYTES}, sizeof(int));
	pid_t pid;
	int error = spawn(&pid, path, ends[1]);
	close(ends[1]);
	if (error) {
		close(ends[0]);
		return error == EACCES || error == ENOEXEC ? installed_chip_is_unfit(fault)
							   : fault_from_errno(fault, error, path);
	}
	*process = (struct chip_process){.pid = pid, .socket = ends[0]};
	return true;
}

// Gives its status. One that is already exiting keeps its own.
static int end(struct chip_process *process) {
	int status = 0;
	kill(process->pid, SIGKILL);
	close(process->socket);
	while (waitpid(process->pid, &status, 0) < 0 && errno == EINTR) {
	}
	process->pid = 0;
	return status;
}

void chip_process_close(struct chip_process *process) {
	if (process->pid) {
		end(process);
	}
}

static bool explain_end(struct chip_process *process, struct fault *fault) {
	int status = end(process);
	int code = WIFEXITED(status) ? WEXITSTATUS(status) : 0;
	int signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
	if (code == CHIP_EXIT_VERSION || code == EXIT_NO_LIBRARY) {
		return installed_chip_is_unfit(fault);
	}
	if (signal == SIGPROF) {
		return fault_set(fault, FAULT_LIMIT, "libgme takes more than %d s of CPU time %s",
				 CHIP_CPU_SECONDS,
				 process->is_seeking ? "to seek that far"
						     : "for a second of it; it may be damaged");
	}
	if (signal == SIGKILL) {
		return fault_set(fault, FAULT_IO, "ffsnd-chip was killed, or stopped answering");
	}
	return fault_set(fault, FAULT_CORRUPT, "chip music that is damaged: libgme %s",
			 signal ? "crashes on it" : "cannot run its code");
}

static bool transmit(struct chip_process *process, const void *bytes, size_t size,
		     struct fault *fault) {
	for (const uint8_t *at = bytes, *last = at + size; at < last;) {
		ssize_t sent = send(process->socket, at, (size_t)(last - at), MSG_NOSIGNAL);
		if (sent < 0 && errno != EINTR) {
			return explain_end(process, fault);
		}
		at += sent > 0 ? sent : 0;
	}
	return true;
}

static bool receive(struct chip_process *process, void *bytes, size_t size, struct fault *fault) {
	for (uint8_t *at = bytes, *last = at + size; at < last;) {
		if (process->taken == process->received) {
			ssize_t got =
				recv(process->socket, process->buffer, sizeof(process->buffer), 0);
			if (got == 0 || (got < 0 && errno != EINTR)) {
				return explain_end(process, fault);
			}
			process->taken = 0;
			process->received = (size_t)MAX(got, 0);
		}
		size_t part = MIN((size_t)(last - at), process->received - process->taken);
		at = mempcpy(at, process->buffer + process->taken, part);
		process->taken += part;
	}
	return true;
}

// A file may have spoilt the process's memory.
static bool check(struct chip_file *file, struct fault *fault) {
	file->fault.message[sizeof(file->fault.message) - 1] = '\0';
	file->format[sizeof(file->format) - 1] = '\0';
	file->warning[sizeof(file->warning) - 1] = '\0';
	for (size_t i = 0; i < COUNT_OF(file->tags); i++) {
		file->tags[i][sizeof(file->tags[i]) - 1] = '\0';
	}
	enum fault_code code = file->fault.code;
	if (code) {
		return fault_set(fault, code <= FAULT_IO ? code : FAULT_CORRUPT, "%s",
				 file->fault.message);
	}
	if (!file->song_count || file->song_count > CHIP_SONGS_MAX || file->rate < 8000 ||
	    file->rate > 48000 || file->fade > CHIP_FADE_SECONDS_MAX * file->rate) {
		return fault_set(fault, FAULT_CORRUPT, "chip music that is damaged");
	}
	return true;
}

bool chip_process_open(struct chip_process *process, const uint8_t *bytes, uint64_t size,
		       struct chip_file *file, struct fault *fault) {
	if (launch(process, fault) && transmit(process, &size, sizeof(size), fault) &&
	    transmit(process, bytes, size, fault) && receive(process, file, sizeof(*file), fault) &&
	    check(file, fault)) {
		return true;
	}
	chip_process_close(process);
	return false;
}

bool chip_process_start(struct chip_process *process, struct chip_start start,
			struct fault *fault) {
	process->is_seeking = start.frame > 0;
	return transmit(process, &start, sizeof(start), fault);
}

bool chip_process_read(struct chip_process *process, int16_t *stereo, size_t frames,
		       struct fault *fault) {
	bool ok = receive(process, stereo, frames * 2 * sizeof(*stereo), fault);
	process->is_seeking = false;
	return ok;
}
