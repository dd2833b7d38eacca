// Puts the settings into effect.
//
// Changes take turns. Each is tried on a copy, by a worker that reads or saves the file and loads
// the HRTF, and it takes effect only if that succeeds.
#ifndef FFSND_SETTING_CHANGES_H
#define FFSND_SETTING_CHANGES_H

#include "server/server.h"

// At start-up: the volumes, the memory budget, the log file and the speakers.
void setting_apply_all(struct server *server);
// Reads ffsnd.conf again. If that fails it says why in the log, and the old settings stay.
void setting_reload(struct server *server);
// Has the HRTF loaded for a device that has turned out to be headphones.
void setting_load_hrtf(struct server *server);
// For handlers: saves `changes`, or with NULL forgets what was saved. The call waits for that.
bool setting_change(struct call *call, const struct setting_layer *changes);

// Writes `volumes` and `settings` of `status` into a map that is open.
void setting_pack_status(struct server *server, struct pack *pack);
// Writes `config`, `saved`, `instruments`, `synth` and `hrtf` of `status.files`, likewise.
void setting_pack_files(struct server *server, struct pack *pack);
// The font for a sequence that names none, or NULL for the system's.
const char *setting_instruments(const struct server *server);

#endif
