#include "server/state/shared_memory.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "common/unmap.h"

bool shared_memory_create(struct shared_memory *memory, const char *name, size_t size,
			  bool client_writes) {
	int descriptor = memfd_create(name, MFD_CLOEXEC | MFD_ALLOW_SEALING);
	if (descriptor < 0) {
		return false;
	}
	void *bytes = ftruncate(descriptor, (off_t)size) == 0
			      ? mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0)
			      : MAP_FAILED;
	if (bytes == MAP_FAILED) {
		close(descriptor);
		return false;
	}
	*memory = (struct shared_memory){bytes, size, descriptor};
	// The last also forbids punching holes, which would make the audio thread fault.
	int seals = F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL |
		    (client_writes ? 0 : F_SEAL_FUTURE_WRITE);
	if (fcntl(descriptor, F_ADD_SEALS, seals) < 0) {
		shared_memory_release(memory);
	}
	return memory->bytes;
}

void shared_memory_release(struct shared_memory *memory) {
	if (memory->bytes) {
		unmap(memory->bytes, memory->size);
		close(memory->descriptor);
	}
	memory->bytes = NULL;
}
