// The tree of the game's buses. Names are their own bytes, not packed.
#ifndef FFSND_RESTORE_BUSES_H
#define FFSND_RESTORE_BUSES_H

#include "client-lib/restore/objects.h"

// True if a voice or a track is on that bus, or on one below it.
bool buses_hold(struct restore_state *state, struct ffsnd_value name, const struct object *sound);
// True if its bus, or an ancestor of that, is paused.
bool buses_pause(struct restore_state *state, const struct object *sound);

#endif
