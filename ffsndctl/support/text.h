// Helpers for strings and paths, and for reading a whole file.
#ifndef FFSNDCTL_TEXT_H
#define FFSNDCTL_TEXT_H

#include <stdarg.h>
#include <stdbool.h>

#include "common/fault.h"

// Returns its argument, or exits with "out of memory" if that is NULL.
void *must(void *allocated) __attribute__((returns_nonnull));

// The caller frees these.
char *text_format(const char *format, ...) PRINTF_LIKE(1);
char *text_vformat(const char *format, va_list arguments);
// A whole file, or standard input for "-", with a NUL after its `size` bytes. NULL on failure.
char *text_read_file(const char *path, size_t limit, size_t *size, struct fault *fault);
// The path from the root, taking a relative one from `folder`, or from here if that is NULL.
char *text_absolute_path(const char *path, const char *folder);
// Adds an item to `*list`, which starts as NULL, and which the caller frees.
void text_append(char **list, const char *separator, const char *item);

// True if both paths lead to one file.
bool text_is_same_file(const char *path, const char *other);

bool text_is(const char *text, const char *other);
bool text_starts_with(const char *text, const char *start);

// Short text that can be returned by value.
struct label {
	char text[48];
};
struct label label_format(const char *format, ...) PRINTF_LIKE(1);
// Such as 1:05.2.
struct label label_of_time(double milliseconds);
// A protocol name as the command line spells it: ff8.sfx_play is "ff8 sfx-play".
struct label label_of_name(const char *name);

#endif
