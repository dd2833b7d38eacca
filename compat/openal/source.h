// Sources: their properties, and OpenAL's calls that play and queue.
#ifndef FFSND_OPENAL_SOURCE_H
#define FFSND_OPENAL_SOURCE_H

#include "compat/openal/state.h"

extern const struct kind source_kind;

#endif
