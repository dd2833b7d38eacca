// Makes memory resident ahead of time, so that the audio thread takes no page fault on it.
#ifndef FFSND_PREFAULT_H
#define FFSND_PREFAULT_H

#include <stddef.h>
#include <stdint.h>

// Leaves the contents as they are, even while another thread writes to them.
void prefault(void *memory, size_t size);
// As calloc(), but resident.
void *prefault_calloc(size_t count, size_t size);
// The code and constants of the program or shared library that holds this address.
void prefault_library(uintptr_t address);
// As much of the calling thread's stack as mixing can use. Safe on the audio thread.
void prefault_stack(void);

#endif
