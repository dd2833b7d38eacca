#include "base/prefault.h"

#include <link.h>
#include <stdbool.h>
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

static bool holds_address(const struct dl_phdr_info *library, uintptr_t address) {
	for (unsigned i = 0; i < library->dlpi_phnum; i++) {
		const ElfW(Phdr) *segment = &library->dlpi_phdr[i];
		if (address - (library->dlpi_addr + segment->p_vaddr) < segment->p_memsz) {
			return true;
		}
	}
	return false;
}

// It reads between objects, where AddressSanitizer keeps its red zones, and code, for which
// ThreadSanitizer may have no shadow.
__attribute__((no_sanitize("address", "thread"))) static int
read_library(struct dl_phdr_info *library, size_t size, void *address) {
	(void)size;
	if (!holds_address(library, *(uintptr_t *)address)) {
		return 0;
	}
	for (unsigned i = 0; i < library->dlpi_phnum; i++) {
		const ElfW(Phdr) *segment = &library->dlpi_phdr[i];
		if (segment->p_type != PT_LOAD || (segment->p_flags & (PF_R | PF_W)) != PF_R) {
			continue;
		}
		uintptr_t at = library->dlpi_addr + segment->p_vaddr, end = at + segment->p_filesz;
		for (; at < end; at += PAGE_MIN - at % PAGE_MIN) {
			(void)*(const volatile char *)at; // NOLINT(performance-no-int-to-ptr)
		}
	}
	return 1;
}

void prefault_library(uintptr_t address) {
	dl_iterate_phdr(read_library, &address);
}

NOINLINE void prefault_stack(void) {
	char stack[MIXING_STACK_BYTES];
	prefault(stack, sizeof(stack));
}
