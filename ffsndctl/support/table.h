// Prints JSON values as text for people: one value on a line, or rows in columns.
#ifndef FFSNDCTL_SUPPORT_TABLE_H
#define FFSNDCTL_SUPPORT_TABLE_H

#include "ffsndctl/support/json.h"

// A list of maps with the same keys, under their names and in columns.
void table_print(json_t *rows, int indent);
// Any value on one line, much as it would be typed. The caller frees it.
char *table_format_value(json_t *value);

#endif
