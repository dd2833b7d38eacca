// Parses the text of an option into a JSON value of the parameter's type.
#ifndef FFSNDCTL_VALUE_H
#define FFSNDCTL_VALUE_H

#include "ffsndctl/support/command.h"

// NULL on failure. Paths are taken from `folder`, or from the working folder if that is NULL.
json_t *value_read(const struct param *param, const char *word, const char *folder,
		   struct fault *fault);
// The JSON parameters of any method, with its paths made absolute and its lists of bytes binary.
json_t *value_read_params(const char *method, const char *text, const char *folder,
			  struct fault *fault);
// 1 or 0 for a word such as true or off, else -1.
int value_boolean(const char *word);
// What may be typed for a parameter, in words. The caller frees it.
char *value_explain(const struct param *param);

#endif
