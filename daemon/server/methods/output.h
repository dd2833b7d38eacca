// The operator's methods for volumes and the output, and the output's part of `status`.
#ifndef FFSND_METHODS_OUTPUT_H
#define FFSND_METHODS_OUTPUT_H

#include "protocol/pack.h"
#include "server/state/engine.h"

// Writes the fields of `status.output` into a map that is open.
void output_pack_status(struct engine *engine, struct pack *pack);
// `limiter_db` and `limited_ms`.
void output_pack_limiter(const struct engine *engine, const struct output_report *report,
			 struct pack *pack);
// Sends `output.changed` unless it would say the same as `last`, which it updates.
void output_announce(struct engine *engine, struct pack *last);
// A typing slip must not be saved. With no list of devices to go by, any name will do.
bool output_check_device(struct engine *engine, const char *name, struct fault *fault);

#endif
