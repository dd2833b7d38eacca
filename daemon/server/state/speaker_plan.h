// Keeps the mixer, the log and the clients up with the device and the speaker settings.
#ifndef FFSND_SPEAKER_PLAN_H
#define FFSND_SPEAKER_PLAN_H

#include "base/log.h"
#include "protocol/pack.h"
#include "server/state/speaker_choice.h"

struct server;

struct speaker_plan {
	struct speaker_setup setup; // as the mixer was last told
	struct output_device device;
	struct hrtf_store hrtfs;
	char logged[2][LOG_LINE_MAX]; // the start-up report's two lines
	struct pack announced;        // the last `output.changed`
};

// Before the mixer and the output exist.
void speaker_plan_init(struct server *server);
// After a change of the device or of the settings: tells the mixer, the log and the clients.
void speaker_plan_update(struct server *server);
// Writes the fields of `status.output` into a map that is open.
void speaker_plan_pack(struct server *server, struct pack *pack);
// Likewise, those of a device in `output.list`.
void speaker_plan_pack_device(const struct output_device *device, struct pack *pack);
void speaker_plan_release(struct speaker_plan *plan);

#endif
