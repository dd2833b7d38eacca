// Which layout is mixed, by which path, and why.
#ifndef FFSND_SPEAKER_PLAN_H
#define FFSND_SPEAKER_PLAN_H

#include "common/fault.h"
#include "mixer/params.h"
#include "protocol/pack.h"

struct server;

struct speaker_plan {
	struct speaker_setup setup; // as the mixer was last told
};

// Before the mixer and the output exist.
bool speaker_plan_init(struct server *server, struct fault *fault);
// After a change of the device or of the settings: tells the mixer, the log and the clients.
void speaker_plan_update(struct server *server);
// Writes the fields of `status.output` into a map that is open.
void speaker_plan_pack(struct server *server, struct pack *pack);
void speaker_plan_release(struct speaker_plan *plan);

#endif
