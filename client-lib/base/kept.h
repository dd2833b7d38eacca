// A large call's parameters, with a count of their users, so that they are not copied about.
#ifndef FFSND_KEPT_H
#define FFSND_KEPT_H

#include <stdlib.h>

#include "client-lib/base/buffer.h"

struct kept {
	unsigned users;
	void *allocation;
	struct ffsnd_value value;
};

// If the value is all that `source` holds, this takes the buffer's memory. NULL for want of memory.
static inline struct kept *kept_create(struct ffsnd_value value, struct buffer *source) {
	bool takes = source && source->data == value.data && !source->taken;
	struct kept *kept = malloc(sizeof(*kept) + (takes ? 0 : value.size));
	if (kept && takes) {
		*kept = (struct kept){1, source->data, value};
		*source = (struct buffer){0};
	} else if (kept) {
		*kept = (struct kept){
			1, NULL, {memcpy(kept + 1, value.data, value.size), value.size}};
	}
	return kept;
}

static inline struct kept *kept_hold(struct kept *kept) {
	kept->users++;
	return kept;
}

static inline void kept_release(struct kept *kept) {
	if (kept && --kept->users == 0) {
		free(kept->allocation);
		free(kept);
	}
}

#endif
