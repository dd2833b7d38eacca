// Puts the settings into effect.
//
// Changes take turns. Each is tried on a copy, by a worker that reads or saves the file and loads
// the HRTF, and it takes effect only if that succeeds.
#ifndef FFSND_SETTING_CHANGES_H
#define FFSND_SETTING_CHANGES_H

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

// For handlers: saves `changes`, or with NULL forgets what was saved. The call waits for that.
bool setting_change(struct call *call, const struct setting_layer *changes);

#endif
