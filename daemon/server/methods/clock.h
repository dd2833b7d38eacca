// The manual clock, moved a slice at a time so that other connections get their turns.
#ifndef FFSND_CLOCK_H
#define FFSND_CLOCK_H

#include "server/state/engine.h"

// True if it moved, and so may have made more work.
bool clock_continue(struct engine *engine);
// Ends the advances that are under way.
void clock_abandon(struct engine *engine);

#endif
