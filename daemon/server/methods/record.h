// record.start and record.stop.
#ifndef FFSND_METHODS_RECORD_H
#define FFSND_METHODS_RECORD_H

#include "protocol/pack.h"
#include "server/state/engine.h"

// The `recording` of `status`.
void record_pack_status(struct engine *engine, struct pack *pack);
// Completes the file of a daemon that is ending, before its output goes.
void record_abandon(struct engine *engine);

#endif
