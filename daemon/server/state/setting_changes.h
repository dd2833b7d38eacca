// Puts the settings into effect.
//
// Changes take turns. Each is tried on a copy, by a worker that reads or saves the file and loads
// the HRTF, and it takes effect only if that succeeds.
#ifndef FFSND_SETTING_CHANGES_H
#define FFSND_SETTING_CHANGES_H

#include "protocol/args.h"
#include "server/state/engine.h"

// At start-up: the volumes, the memory budget, the log file and the speakers.
void setting_apply_all(struct engine *engine);
// Reads ffsnd.conf again. If that fails it says why in the log, and the old settings stay.
void setting_reload(struct engine *engine);
// After a change of the device. Also has the HRTF loaded if it turns out to be headphones.
void setting_update_speakers(struct engine *engine);

// Has the HRTF of the settings loaded, whatever the layout is. `done` is then given it, or NULL and
// the reason. False without memory.
typedef void hrtf_callback(void *context, const struct hrtf *hrtf, const struct fault *fault);
bool setting_load_hrtf(struct engine *engine, hrtf_callback *done, void *context);

// For handlers, whose call then waits until the change is saved. The first takes the entries of
// `changes` if it succeeds. The second forgets what was saved, all of it if `key` is empty.
bool setting_change(struct call *call, struct setting_layer *changes);
bool setting_reset(struct call *call, struct name key);

#endif
