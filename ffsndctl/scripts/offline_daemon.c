#include "ffsndctl/scripts/offline_daemon.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

#include "ffsndctl/support/subprocess.h"
#include "ffsndctl/support/terminal.h"
#include "ffsndctl/support/text.h"

#define ARGUMENTS_MAX 32
// sd_listen_fds(3): where a daemon finds the socket that it was started with.
#define PASSED_SOCKET 3
#define WARNING_PREFIX "ffsndd: warning: "

// The socket is handed over as systemd would, so there is no waiting for it to appear.
static _Noreturn void become_daemon(const struct offline_daemon *daemon, int listener,
				    const char *const *flags) {
	const char *arguments[ARGUMENTS_MAX] = {"ffsndd",          "--manual-clock", "--output",
						daemon->temporary, "--config",       "/dev/null"};
	for (size_t count = 6; *flags && count < ARGUMENTS_MAX - 1; count++) {
		arguments[count] = *flags++;
	}
	// Ctrl-C reaches only ffsndctl, which then stops the daemon.
	// The daemon also stops if ffsndctl dies.
	setpgid(0, 0);
	prctl(PR_SET_PDEATHSIG, SIGTERM);
	dup2(daemon->log, STDERR_FILENO);
	dup2(listener, PASSED_SOCKET);
	fcntl(PASSED_SOCKET, F_SETFD, 0);
	setenv("LISTEN_FDS", "1", true);
	setenv("LISTEN_PID", label_format("%d", (int)getpid()).text, true);
	setenv("FFSND_SOCKET", daemon->socket, true);
	unsetenv("NOTIFY_SOCKET");
	unsetenv("WATCHDOG_USEC");
	execvp(subprocess_find_daemon(), (char *const *)arguments);
	dprintf(STDERR_FILENO, DAEMON_ERROR_PREFIX "cannot be started: %s\n", strerror(errno));
	_exit(EXIT_FAILURE);
}

static bool prepare_output(struct offline_daemon *daemon, const char *output, struct fault *fault) {
	// Resolves a symbolic link, so that the rename does not replace the link itself.
	daemon->output = realpath(output, NULL);
	daemon->output = daemon->output ? daemon->output : must(strdup(output));
	struct stat status;
	if (stat(output, &status) == 0 && !S_ISREG(status.st_mode)) {
		return fault_set(fault, FAULT_IO, "%s: not a regular file", output);
	}
	const char *extension = strrchr(output, '.');
	if (extension && !strchr(extension, '/') && strcasecmp(extension, ".wav") != 0) {
		return fault_set(fault, FAULT_BAD_ARGUMENT,
				 "--output: only WAV files are written, so %s must end in .wav",
				 output);
	}
	char *copy = must(strdup(daemon->output));
	char *temporary = text_format("%s/.ffsndctl-%d.wav", dirname(copy), (int)getpid());
	free(copy);
	int file = open(temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
	if (file < 0) {
		fault_from_errno(fault, errno, output);
		free(temporary);
		return false;
	}
	close(file);
	daemon->temporary = temporary;
	return true;
}

bool offline_daemon_open(struct offline_daemon *daemon, const char *output,
			 const char *const *flags, struct fault *fault) {
	// Not in $TMPDIR: a socket's path must fit in 108 bytes.
	*daemon =
		(struct offline_daemon){.folder = must(strdup("/tmp/ffsndctl-XXXXXX")), .log = -1};
	if (!mkdtemp(daemon->folder)) {
		return fault_from_errno(fault, errno, "/tmp");
	}
	daemon->socket = text_format("%s/ffsnd.sock", daemon->folder);
	if (!prepare_output(daemon, output, fault)) {
		return false;
	}
	struct sockaddr_un address = {AF_UNIX};
	snprintf(address.sun_path, sizeof(address.sun_path), "%s", daemon->socket);
	int listener = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
	daemon->log = memfd_create("log", MFD_CLOEXEC);
	if (listener >= 0 && daemon->log >= 0 &&
	    bind(listener, (struct sockaddr *)&address, sizeof(address)) == 0 &&
	    listen(listener, SOMAXCONN) == 0) {
		daemon->pid = fork();
		if (daemon->pid == 0) {
			become_daemon(daemon, listener, flags);
		}
	}
	bool started = daemon->pid > 0 || fault_from_errno(fault, errno, "starting ffsndd");
	close(listener);
	return started;
}

// Shows the warnings. If the daemon failed, its last line is the reason.
static void read_log(int log, bool failed, struct fault *fault) {
	FILE *lines = must(fdopen(dup(log), "r"));
	rewind(lines);
	char line[sizeof(fault->message)];
	bool has_error = false;
	while (fgets(line, sizeof(line), lines)) {
		line[strcspn(line, "\n")] = '\0';
		if (text_starts_with(line, WARNING_PREFIX)) {
			terminal_line(stderr, "%s", line);
		} else if (failed && (!has_error || text_starts_with(line, DAEMON_ERROR_PREFIX))) {
			has_error = text_starts_with(line, DAEMON_ERROR_PREFIX);
			fault_set(fault, FAULT_IO, "%s", line);
		}
	}
	fclose(lines);
}

static bool end_daemon(const struct offline_daemon *daemon, struct fault *fault) {
	int status = 0;
	kill(daemon->pid, SIGTERM);
	waitpid(daemon->pid, &status, 0);
	bool failed = WIFEXITED(status) && WEXITSTATUS(status) != 0;
	if (failed) {
		fault_set(fault, FAULT_IO, "ffsndd exited with status %d", WEXITSTATUS(status));
	} else if (WIFSIGNALED(status)) {
		fault_set(fault, FAULT_IO, "ffsndd died: %s", strsignal(WTERMSIG(status)));
	}
	read_log(daemon->log, failed, fault);
	return status == 0;
}

bool offline_daemon_close(struct offline_daemon *daemon, bool keep, struct fault *fault) {
	keep = daemon->pid > 0 && end_daemon(daemon, fault) && keep;
	if (keep && rename(daemon->temporary, daemon->output) < 0) {
		keep = fault_from_errno(fault, errno, daemon->output);
	}
	if (daemon->temporary && !keep) {
		unlink(daemon->temporary);
	}
	if (daemon->socket) {
		unlink(daemon->socket);
		rmdir(daemon->folder);
	}
	if (daemon->log >= 0) {
		close(daemon->log);
	}
	free(daemon->socket);
	free(daemon->folder);
	free(daemon->output);
	free(daemon->temporary);
	return keep;
}
