// Shows what the daemon answered.
#ifndef FFSNDCTL_RESULT_H
#define FFSNDCTL_RESULT_H

#include "request.h"

// For a person, or with --json as one line.
void result_print(const struct request *request, const char *method, json_t *result);
// A list of maps with the same keys, under their names and in columns.
void result_print_table(json_t *rows, int indent);
// Any value on one line, much as it would be typed. The caller frees it.
char *result_spell(json_t *value);

#endif
