// Finds files whose names were written for a file system that ignores case. These block on the
// disk.
#ifndef FFSND_PATH_H
#define FFSND_PATH_H

#include "common/fault.h"

// The path as it is spelt on disk, matching without case where it must. The caller frees it.
char *path_find(const char *path, struct fault *fault);
// The same, of a path put together as by printf.
char *path_findf(struct fault *fault, const char *format, ...) PRINTF_LIKE(2);
bool path_is_folder(const char *path);

#endif
