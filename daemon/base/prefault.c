#include "base/prefault.h"

#include <stdint.h>
#include <stdlib.h>

#include "common/util.h"

#define PAGE_MIN 4096
#define MIXING_STACK_BYTES (64 * 1024) // over half is the sinc resampler's input window

// A read would only map the shared zero page, so this writes: an atomic OR with 0 changes nothing.
__attribute__((no_sanitize("thread"))) void prefault(void *memory, size_t size) {
	volatile char *bytes = memory;
	for (size_t i = 0; i < size; i += PAGE_MIN - (uintptr_t)(bytes + i) % PAGE_MIN) {
		__atomic_fetch_or(bytes + i, 0, __ATOMIC_RELAXED);
	}
}

void *prefault_calloc(size_t count, size_t size) {
	void *memory = calloc(count, size);
	if (memory) {
		prefault(memory, count * size);
	}
	return memory;
}

NOINLINE void prefault_stack(void) {
	char stack[MIXING_STACK_BYTES];
	prefault(stack, sizeof(stack));
}
