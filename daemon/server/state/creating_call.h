// The call that made something, kept so that a trace can begin by making it again.
#ifndef FFSND_CREATING_CALL_H
#define FFSND_CREATING_CALL_H

#include "server/state/blob.h"

struct creating_call {
	const char *method;
	struct kept_bytes params;
};

// Both take one that is all zeros.
static inline struct creating_call creating_call_hold(const struct creating_call *creating_call) {
	if (creating_call->params.blob) {
		blob_hold(creating_call->params.blob);
	}
	return *creating_call;
}

static inline void creating_call_release(struct creating_call *creating_call) {
	blob_release(creating_call->params.blob);
	*creating_call = (struct creating_call){0};
}

#endif
