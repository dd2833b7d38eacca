// output.route.
#ifndef FFSND_METHODS_ROUTE_H
#define FFSND_METHODS_ROUTE_H

#include "protocol/pack.h"
#include "server/state/engine.h"

// The `routes` of `status`.
void route_pack_status(struct engine *engine, const struct mix_snapshot *snapshot,
		       struct pack *pack);

#endif
