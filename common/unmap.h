#ifndef FFSND_UNMAP_H
#define FFSND_UNMAP_H

#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

// munmap() takes whole pages anyway. ThreadSanitizer forgets the accesses to the last one only if
// the size says so, and otherwise reports them against a library that is later loaded there.
static inline void unmap(void *memory, size_t size) {
	munmap(memory, roundup(size, (size_t)getpagesize()));
}

#endif
