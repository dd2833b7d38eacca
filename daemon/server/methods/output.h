// The operator's methods for the output, and the output's part of `status`.
#ifndef FFSND_METHODS_OUTPUT_H
#define FFSND_METHODS_OUTPUT_H

#include "protocol/args.h"
#include "protocol/pack.h"
#include "server/state/engine.h"

// Writes the fields of `status.output` into a map that is open.
void output_pack_status(struct engine *engine, struct pack *pack);
// `speakers`, `layout` and `mixed`.
void output_pack_layout(const struct speaker_setup *setup, struct pack *pack);
// The `crossover_hz`, `trim_db`, `delay_ms` and `disabled` of that device.
void output_pack_calibration(const struct engine *engine, const char *device, struct pack *pack);
// `limiter_db` and `limited_ms`.
void output_pack_limiter(const struct engine *engine, const struct output_report *report,
			 struct pack *pack);
// Sends `output.changed` unless it would say the same as `last`, which it updates.
void output_announce(struct engine *engine, struct pack *last);
// Reads and checks a parameter that names a device. Leaves `name` alone if it is absent.
bool output_read_device(struct call *call, enum key key, const char *label, struct name *name);

#endif
