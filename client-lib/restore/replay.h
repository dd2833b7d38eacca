// Turns the restore state into calls for a new daemon. That empties it, and the calls fill it again
// as they succeed, so whatever fails to come back is forgotten.
#ifndef FFSND_REPLAY_H
#define FFSND_REPLAY_H

#include "client-lib/restore/objects.h"

// Sends the settings, and all that is audible or scheduled with the sounds that it needs. `hello`
// is the new daemon's answer.
void replay_audible(struct restore_state *state, struct ffsnd_value hello,
		    const struct call_sink *sink);
// Sends the banks and sounds that remain.
void replay_loads(struct restore_state *state, const struct call_sink *sink);

#endif
