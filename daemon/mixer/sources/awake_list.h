// Keeps the list of the sources that are mixed, and the counts, in step with their states.
#ifndef FFSND_SOURCES_AWAKE_LIST_H
#define FFSND_SOURCES_AWAKE_LIST_H

#include "mixer/state/state.h"

void source_set_state(struct mixer *mixer, struct source *source, enum source_state state);

#endif
