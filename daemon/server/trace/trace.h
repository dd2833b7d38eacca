// The methods that record a trace, and those that replay one.
#ifndef FFSND_TRACE_TRACE_H
#define FFSND_TRACE_TRACE_H

#include "server/rpc/dispatch.h"

extern const struct handler trace_handlers[], replay_handlers[];

// When the daemon ends.
void trace_close(struct engine *engine, uint64_t frame);

#endif
