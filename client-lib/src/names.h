// The protocol's words for the values of ffsnd.h's enums. Each list ends with NULL, and begins at
// the enum's first value that has a word.
#ifndef FFSND_NAMES_H
#define FFSND_NAMES_H

#include "client-lib/ffsnd.h"

extern const char *const bus_names[];
extern const char *const format_names[];
extern const char *const reason_names[];
extern const char *const speaker_names[];

// A code that this library does not know is FFSND_ERROR_IO.
enum ffsnd_error error_from_code(struct ffsnd_value code);

#endif
