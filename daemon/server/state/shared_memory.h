// Memory that a client may map too. Its size is sealed, so the client cannot pull it from under
// the daemon.
#ifndef FFSND_SHARED_MEMORY_H
#define FFSND_SHARED_MEMORY_H

#include <stdbool.h>
#include <stddef.h>

struct shared_memory {
	void *bytes; // NULL: none
	size_t size;
	int descriptor;
};

// Zeroed, and resident only where it is touched. False if the system refuses.
bool shared_memory_create(struct shared_memory *memory, const char *name, size_t size,
			  bool client_writes);
void shared_memory_release(struct shared_memory *memory);

#endif
