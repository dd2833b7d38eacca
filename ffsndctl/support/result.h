// Prints the result of a method call.
#ifndef FFSNDCTL_RESULT_H
#define FFSNDCTL_RESULT_H

#include "ffsndctl/support/request.h"

// For a person, or with --json as one line.
void result_print(const struct request *request, const char *method, json_t *result);

#endif
