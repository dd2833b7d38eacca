// A private daemon on a manual clock, that renders into a WAV file.
#ifndef FFSNDCTL_STUDIO_H
#define FFSNDCTL_STUDIO_H

#include <sys/types.h>

#include "common/fault.h"

struct studio {
	char *socket; // listening as soon as the studio is open
	char *folder;
	char *output, *draft; // the file is written as a draft, and renamed once it is whole
	pid_t pid;
	int log;
};

// `flags` are more words for ffsndd, then NULL. It reads no settings file unless they name one.
// Close the studio even if this fails.
bool studio_open(struct studio *studio, const char *output, const char *const *flags,
		 struct fault *fault);
// Ends the daemon and shows its warnings. The output is replaced only if `keep` is true and the
// daemon finished it, which is the result. If the daemon failed, the fault becomes its reason.
bool studio_close(struct studio *studio, bool keep, struct fault *fault);

#endif
