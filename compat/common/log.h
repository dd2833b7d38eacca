// The drop-ins' log, which is the game's standard error.
#ifndef FFSND_COMPAT_LOG_H
#define FFSND_COMPAT_LOG_H

#include "common/util.h"

// Writes "ffsnd: TEXT", unless the same line was written before, since a game repeats its calls on
// every frame. Control characters are replaced. Any thread.
void log_once(const char *format, ...) PRINTF_LIKE(1);

#endif
