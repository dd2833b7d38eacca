// What --autostart adds: leaving the game that started the daemon, and ending once nobody is left.
#ifndef FFSND_PROCESS_AUTOSTART_H
#define FFSND_PROCESS_AUTOSTART_H

#include "server/state/engine.h"

// Call before any thread starts, with the socket listening. Returns only in the child.
bool autostart_detach(struct fault *fault);
// Sets the engine's `quitting` when it has had no connection for a while.
void autostart_watch(struct engine *engine);
// The loop must run once more afterwards.
void autostart_unwatch(void);

#endif
