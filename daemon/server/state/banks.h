// A client's banks, whose sounds are decoded on first use and evicted when memory runs short.
#ifndef FFSND_BANKS_H
#define FFSND_BANKS_H

#include "server/state/sound.h"
#include "sounds/bank.h"

// Takes `bank` over, even on failure. It replaces the client's bank of that name.
// `creating_call` is the call that would load it again, and is held.
bool banks_add(struct client *client, const char *name, struct bank *bank,
	       const struct creating_call *creating_call, struct fault *fault);
// The client's sound of that name, or else its bank's sound "BANK/NAME", which then begins to load
// if it has to. It is not held.
struct sound *banks_find_sound(struct client *client, const char *name, struct fault *fault);
// Whether that would find it. Decodes nothing.
bool banks_has_sound(const struct client *client, const char *name);
// Drops the decoded copy of "BANK/NAME". The name stays, as the bank's.
bool banks_forget(struct client *client, const char *name, struct fault *fault);
struct named *banks_find(struct client *client, const char *name, struct fault *fault);
const struct bank *banks_files(const struct named *bank);

// Frees idle sounds, least recently used first, until `bytes` are back. Gives how many are.
size_t banks_evict(struct engine *engine, size_t bytes);
// Reserves memory of the budget, evicting if it has to.
bool banks_reserve(struct engine *engine, size_t bytes, struct fault *fault);

#endif
