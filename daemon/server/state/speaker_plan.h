// Keeps the mixer, the log and the clients up to date with the device and the speaker settings.
#ifndef FFSND_STATE_SPEAKER_PLAN_H
#define FFSND_STATE_SPEAKER_PLAN_H

#include "server/state/engine.h"
#include "server/state/speaker_choice.h"

// Before the mixer and the output exist.
void speaker_plan_init(struct engine *engine);
// After a change of the device or of the settings. Gives true if an HRTF should now be loaded.
bool speaker_plan_update(struct engine *engine);

// The device whose settings are in force; "" if there is none yet, or the output is no sink.
const char *speaker_plan_owner(const struct engine *engine);
// What it would choose now.
void speaker_plan_choose(struct engine *engine, struct speaker_choice *choice);
bool speaker_plan_is_same(const struct speaker_setup *a, const struct speaker_setup *b);
unsigned speaker_plan_quantum(const struct engine *engine, const struct output_status *status);
// "hrtf" or "speakers".
const char *speaker_path_name(const struct speaker_setup *setup);

#endif
