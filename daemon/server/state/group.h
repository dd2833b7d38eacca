// Named ranges of slots, which plays outside them keep clear of.
#ifndef FFSND_GROUP_H
#define FFSND_GROUP_H

#include "server/rpc/call.h"

struct group {
	struct named item;
	unsigned first, last;
	enum mix_steal steal;
	struct name name;
};

// The one that the call's `group` names.
const struct group *group_named(struct call *call);
bool group_check_slot(struct call *call, const char *parameter, unsigned slot);
// After the client's shelf has been cleared.
void group_forget_slots(struct client *client);

#endif
