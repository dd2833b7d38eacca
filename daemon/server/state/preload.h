// Loads the synthesiser and an instrument bank before the first sequence needs them.
#ifndef FFSND_STATE_PRELOAD_H
#define FFSND_STATE_PRELOAD_H

#include "server/state/call.h"

// `path` is NULL for the default bank. The call's answer waits for it. With no call, a failure goes
// to the log. False when memory runs out.
bool preload_instruments(struct engine *engine, struct call *call, const char *path);

#endif
