// The call that made something, kept so that a trace can begin by making it again.
#ifndef FFSND_CREATING_CALL_H
#define FFSND_CREATING_CALL_H

#include "server/state/blob.h"

struct origin {
	const char *method;
	struct kept_bytes params;
};

static inline struct origin origin_hold(const struct origin *origin) {
	blob_hold(origin->params.blob);
	return *origin;
}

// Takes one that is all zeros.
static inline void origin_release(struct origin *origin) {
	blob_release(origin->params.blob);
	*origin = (struct origin){0};
}

#endif
