// The manual clock, moved a slice at a time so that other connections get their turns.
#ifndef FFSND_CLOCK_H
#define FFSND_CLOCK_H

#include "server/server.h"

// True if it moved, and so may have made more work.
bool clock_continue(struct server *server);
// Ends the advances that are under way.
void clock_abandon(struct server *server);

#endif
