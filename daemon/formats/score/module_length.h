// Whether a tracker module is cut short. libopenmpt plays what there is, and does not say.
#ifndef FFSND_MODULE_LENGTH_H
#define FFSND_MODULE_LENGTH_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// True if its headers promise samples past its end. `format` is "mod", "s3m", "xm" or "it"; any
// other is taken to be whole.
bool module_is_cut_short(const char *format, const uint8_t *bytes, size_t size);

#endif
