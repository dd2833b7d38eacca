// Small macros and compiler attributes that every program uses.
#ifndef FFSND_UTIL_H
#define FFSND_UTIL_H

#include <stddef.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define CONTAINER_OF(pointer, type, member) \
	((type *)(void *)((char *)(pointer)-offsetof(type, member)))
#if defined(__MINGW32__) && !defined(__clang__)
#define PRINTF_STYLE gnu_printf // there, GCC takes `printf` for Microsoft's
#else
#define PRINTF_STYLE printf
#endif
#define PRINTF_LIKE(format_index) \
	__attribute__((format(PRINTF_STYLE, format_index, (format_index) + 1)))
// For hot paths. NOINLINE keeps the code of a rare case out of its caller.
#define NOINLINE __attribute__((noinline))
#define ALWAYS_INLINE inline __attribute__((always_inline))
// Marks a char array that has no terminating NUL, such as a chunk's four-letter name.
#if __has_attribute(nonstring)
#define NONSTRING __attribute__((nonstring))
#else
#define NONSTRING
#endif

#endif
