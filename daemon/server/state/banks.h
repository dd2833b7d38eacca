// A client's banks, whose sounds are decoded on first use and evicted when memory runs short.
#ifndef FFSND_BANKS_H
#define FFSND_BANKS_H

#include "server/state/sound.h"
#include "sounds/bank.h"

// Takes `bank` over, even on failure. It replaces the client's bank of that name.
// `origin` is the call that would load it again, and is held.
bool banks_add(struct client *client, const char *name, struct bank *bank,
	       const struct creating_call *creating_call, struct fault *fault);
// The sound "BANK/NAME", not held.
struct sound *banks_find(struct client *client, const char *name, struct fault *fault);
// Drops the decoded copy of "BANK/NAME". The name stays, as the bank's.
bool banks_forget(struct client *client, const char *name, struct fault *fault);
// The one that the call's `bank` names.
struct named *banks_named(struct call *call);
const struct bank *banks_files(const struct named *bank);
// Writes the names of a bank's sounds into a list that is open.
void banks_list(const struct named *bank, struct pack *names);
// Frees idle sounds, least recently used first, until `bytes` are back. Gives how many are.
size_t banks_evict(struct server *server, size_t bytes);
// Reserves memory of the budget, evicting if it has to.
bool banks_reserve(struct server *server, size_t bytes, struct fault *fault);

#endif
