// Prefetches memory that is about to be read and written into the cache.
#ifndef FFSND_PREFETCH_H
#define FFSND_PREFETCH_H

#include "common/util.h"

#define CACHE_LINE 64

// GCC drops a call that does nothing but prefetch, so this and its callers must be inlined.
static ALWAYS_INLINE void prefetch(const void *start, size_t size) {
#pragma GCC unroll 8
	for (size_t offset = 0; offset < size; offset += CACHE_LINE) {
		__builtin_prefetch((const char *)start + offset, 1);
	}
}

#endif
