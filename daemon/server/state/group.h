// Named ranges of slots, which plays outside them keep clear of.
#ifndef FFSND_STATE_GROUP_H
#define FFSND_STATE_GROUP_H

#include "server/state/client.h"

struct group {
	struct named item;
	unsigned first, last;
	enum mix_steal steal;
	struct name name;
};

// NULL if there is none.
const struct group *group_find(const struct client *client, const char *name);
// Creates or changes the group of that name. Only `first`, `last`, `steal` and `name` are read.
bool group_set(struct client *client, const struct group *wanted, struct fault *fault);
// After the client's names have been cleared.
void groups_release_slots(struct client *client);

#endif
