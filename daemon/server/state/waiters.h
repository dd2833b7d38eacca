// The calls that wait for one thing to load, such as a sound.
#ifndef FFSND_STATE_WAITERS_H
#define FFSND_STATE_WAITERS_H

#include "server/state/call.h"

typedef bool waiter_function(struct call *call, struct command *command, void *loaded);
// `serve` is called once it has loaded, and may fail with the call's fault set. `command` may be
// NULL.
bool waiters_add(struct list *waiters, struct call *call, enum wait wait, waiter_function *serve,
		 struct command *command);
void waiters_finish(struct list *waiters, void *loaded, const struct fault *fault);

#endif
