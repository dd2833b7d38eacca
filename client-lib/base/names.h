// The protocol's words for errors, and for the reasons that a sound ends.
#ifndef FFSND_NAMES_H
#define FFSND_NAMES_H

#include "client-lib/ffsnd.h"

// From FFSND_REASON_FINISHED on, and ending with NULL.
extern const char *const reason_names[];

// A code that this library does not know is FFSND_ERROR_IO.
enum ffsnd_error error_from_code(struct ffsnd_value code);

#endif
