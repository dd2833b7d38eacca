#include "client-lib/windows/extras.h"

#include "client-lib/src/handle.h"

// The other two are in transport.c.
int64_t windows_mixed_ahead_ns(struct ffsnd *ffsnd) {
	return plays_mixed_ahead_ns(&ffsnd->plays);
}
