// Which sounds loop when a play does not say. Only the daemon can tell, and it is gone by the time
// that this matters, so the library asks about each sound of a bank when it is first played.
#ifndef FFSND_LOOPS_H
#define FFSND_LOOPS_H

#include "client-lib/restore/objects.h"

// Learns from the result of a load, and forgets what a call replaces.
void loops_note(struct restore_state *state, const struct call *call);
// Has loops_ask() find out about a sound, unless that is known.
void loops_want(struct restore_state *state, struct ffsnd_value sound);
void loops_ask(struct restore_state *state, const struct call_sink *sink);
bool loops_known(const struct restore_state *state, struct ffsnd_value sound);
// Forgets the sounds whose names begin with a bank's, or with none all of them.
void loops_forget_bank(struct restore_state *state, struct ffsnd_value bank);

#endif
