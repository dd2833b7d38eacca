// Asks the mixer what it is doing, behind the commands that were sent before.
#ifndef FFSND_QUERY_H
#define FFSND_QUERY_H

#include "server/rpc/request.h"

#define QUERY_EVERY_VOICE 0
#define QUERY_NO_VOICE UINT64_MAX

typedef void query_reply(struct call *call, const struct mix_snapshot *snapshot, unsigned detail);

// The call waits for `answer`, which is given `detail` back.
bool query_send(struct call *call, uint64_t voice, query_reply *answer, unsigned detail);

#endif
