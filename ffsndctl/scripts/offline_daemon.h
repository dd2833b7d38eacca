// Starts and stops a private ffsndd that renders into a WAV file on the manual clock.
#ifndef FFSNDCTL_OFFLINE_DAEMON_H
#define FFSNDCTL_OFFLINE_DAEMON_H

#include <sys/types.h>

#include "common/fault.h"

struct offline_daemon {
	char *socket; // listening once offline_daemon_open() returns
	char *folder;
	char *output, *temporary; // the temporary file is renamed once it is complete
	pid_t pid;
	int log;
};

// `flags` are more words for ffsndd, then NULL. It reads no settings file unless they name one.
// Close the daemon even if this fails.
bool offline_daemon_open(struct offline_daemon *daemon, const char *output,
			 const char *const *flags, struct fault *fault);
// Ends the daemon and shows its warnings. The output is replaced only if `keep` is true and the
// daemon finished it, which is the result. If the daemon failed, the fault becomes its reason.
bool offline_daemon_close(struct offline_daemon *daemon, bool keep, struct fault *fault);

#endif
