// Prints --help, from the list of subcommands.
#ifndef FFSNDCTL_HELP_H
#define FFSNDCTL_HELP_H

#include <stdio.h>

#include "ffsndctl/support/request.h"

// Explains as much as the request names: a command, the commands of a noun, or all of them.
void help_print(FILE *out, const struct request *request);

#endif
