// A context's client: it sends what the game has changed, and starts over after a daemon's death.
#ifndef FFSND_OPENAL_CONNECTION_H
#define FFSND_OPENAL_CONNECTION_H

#include "compat/openal/state.h"

// Gives the context a client with that setup, in place of any that it has, and its sources play
// on. False, with nothing changed, if there is no daemon. Call it without the lock.
bool connection_open(struct context *context, struct client_setup setup);
// While it defers, the sources that play and the listener are not told of their new properties.
void connection_defer(struct context *context, bool defers);
// Before the client goes: no sound of it is loaded or playing any more.
void connection_forget(struct context *context);

#endif
