// Runs another program for what it prints.
#ifndef FFSNDCTL_TOOL_H
#define FFSNDCTL_TOOL_H

#include "common/fault.h"

// Its standard output, which the caller frees. NULL if it failed or hung, and FAULT_NOT_FOUND if it
// is not installed. `words` end with NULL.
char *tool_read(const char *const *words, struct fault *fault);

#endif
