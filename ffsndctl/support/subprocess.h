// Runs another program and captures its output.
#ifndef FFSNDCTL_SUBPROCESS_H
#define FFSNDCTL_SUBPROCESS_H

#include "common/fault.h"

#define DAEMON_ERROR_PREFIX "ffsndd: error: "

// A program or folder, by its path from ffsndctl's own folder, or NULL. The caller frees it.
char *subprocess_find_beside(const char *relative);
// The ffsndd that belongs with this ffsndctl, for execvp(). The caller frees it.
char *subprocess_find_daemon(void);

// Its standard output, which the caller frees. NULL if it failed, with FAULT_BUSY if it hung and
// FAULT_NOT_FOUND if it is not installed. `words` end with NULL.
char *subprocess_read(const char *const *words, struct fault *fault);
// The same for its standard error, whatever its exit status.
char *subprocess_read_errors(const char *const *words, struct fault *fault);

#endif
