#include "ffsndctl/launch/child.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "ffsndctl/support/terminal.h"

#define EXIT_CANNOT_RUN 126
#define EXIT_NOT_FOUND 127

static const int awaited[] = {SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};

// Gives the pid, or -1 with errno set.
static pid_t start(char *const *words, const sigset_t *mask) {
	int errors[2], error = 0;
	if (pipe2(errors, O_CLOEXEC) < 0) {
		return -1;
	}
	pid_t pid = fork();
	if (pid == 0) {
		prctl(PR_SET_PDEATHSIG, SIGKILL); // the one signal that cannot be passed on
		sigprocmask(SIG_SETMASK, mask, NULL);
		execvp(words[0], words);
		error = errno;
		_exit(write(errors[1], &error, sizeof(error)) < 0);
	}
	error = errno;
	close(errors[1]);
	if (pid > 0 && read(errors[0], &error, sizeof(error)) > 0) {
		waitpid(pid, NULL, 0);
		pid = -1;
	}
	close(errors[0]);
	errno = error;
	return pid;
}

// Sends a signal, or with 0 none, to the orphans that pass the test. False if there is none.
static bool signal_orphans(pid_t program, process_test *test, int number) {
	DIR *processes = test ? opendir("/proc") : NULL;
	bool is_found = false;
	for (const struct dirent *entry; processes && (entry = readdir(processes));) {
		pid_t pid = (pid_t)strtol(entry->d_name, NULL, 10);
		// Only a child can be waited for.
		if (pid > 0 && pid != program &&
		    waitid(P_PID, pid, &(siginfo_t){0}, WEXITED | WNOHANG | WNOWAIT) == 0 &&
		    test(pid)) {
			kill(pid, number);
			is_found = true;
		}
	}
	if (processes) {
		closedir(processes);
	}
	return is_found;
}

static int await_end(pid_t pid, process_test *is_its_part, const sigset_t *signals) {
	int status = 0;
	while (pid || signal_orphans(0, is_its_part, 0)) {
		siginfo_t info;
		int number = sigwaitinfo(signals, &info), its_status;
		// The terminal's keys have reached the whole process group already.
		bool is_key = (number == SIGINT || number == SIGQUIT) && info.si_code == SI_KERNEL;
		if (number > 0 && number != SIGCHLD) {
			if (pid && !is_key) {
				kill(pid, number);
			}
			signal_orphans(pid, is_its_part, number);
		}
		for (pid_t ended; (ended = waitpid(-1, &its_status, WNOHANG)) > 0;) {
			status = ended == pid ? its_status : status;
			pid = ended == pid ? 0 : pid;
		}
	}
	return status;
}

struct child_end child_run(char *const *words, process_test *is_its_part) {
	// The signals stay blocked afterwards, so that none cuts the launcher's tidying short.
	static sigset_t usual;
	static bool has_usual;
	sigset_t signals;
	sigemptyset(&signals);
	for (size_t i = 0; i < COUNT_OF(awaited); i++) {
		sigaddset(&signals, awaited[i]);
	}
	signal(SIGCHLD, SIG_DFL); // if it came ignored, there would be no status to wait for
	sigprocmask(SIG_BLOCK, &signals, has_usual ? NULL : &usual);
	has_usual = true;
	prctl(PR_SET_CHILD_SUBREAPER, is_its_part != NULL);
	pid_t pid = start(words, &usual);
	if (pid < 0) {
		int code = errno == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN;
		terminal_line(stderr, "ffsndctl: %s: %s", words[0], strerror(errno));
		return (struct child_end){false, W_EXITCODE(code, 0)};
	}
	return (struct child_end){true, await_end(pid, is_its_part, &signals)};
}

void child_exit_alike(int status) {
	if (WIFSIGNALED(status)) {
		sigset_t fatal;
		sigemptyset(&fatal);
		sigaddset(&fatal, WTERMSIG(status));
		prctl(PR_SET_DUMPABLE, 0); // a second core file would replace the game's
		signal(WTERMSIG(status), SIG_DFL);
		raise(WTERMSIG(status));
		sigprocmask(SIG_UNBLOCK, &fatal, NULL);
	}
	_exit(WEXITSTATUS(status));
}
