// What the library offers on Windows besides ffsnd.h. A process there may have one handle.
#ifndef FFSND_WINDOWS_EXTRAS_H
#define FFSND_WINDOWS_EXTRAS_H

#include "client-lib/ffsnd.h"

// In place of ffsnd_fd(), and for any thread at any time: sleeps until ffsnd_update() has work, or
// windows_wake() is called, or the deadline.
void windows_wait(int64_t deadline_ns);
void windows_wake(void);

// How much the daemon has mixed that is not yet heard, and so can no longer be rewritten.
int64_t windows_mixed_ahead_ns(struct ffsnd *ffsnd);

#endif
