// Shell completion. The shells' scripts run `ffsndctl __complete WORD...`, and list no names.
#ifndef FFSNDCTL_COMPLETE_H
#define FFSNDCTL_COMPLETE_H

#include <stddef.h>

// Prints what the last word could become, a line each: the word, then a tab and its help if it has
// any. Where it is a path, the one line is ":files".
void complete_print(size_t count, char *const *words);

#endif
