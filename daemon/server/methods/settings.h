// The operator's volumes and settings.reset, and the settings' part of `status`.
#ifndef FFSND_METHODS_SETTINGS_H
#define FFSND_METHODS_SETTINGS_H

#include "protocol/pack.h"
#include "server/state/engine.h"

void settings_pack_status(const struct engine *engine, struct pack *pack);
// For the open map `files`.
void settings_pack_files(const struct settings *settings, struct pack *pack);

#endif
