// What the library needs of the operating system besides the socket: a daemon started, and
// its memory mapped.
#ifndef FFSND_SYSTEM_H
#define FFSND_SYSTEM_H

#include <stdbool.h>
#include <stddef.h>

// A child process that lives only until the daemon listens, or has failed to.
struct starter {
	int pid;    // 0: none
	int errors; // the reading end of its standard error
};

// Does not wait. Returns 0 or an errno value, and in either case the program's name.
int starter_spawn(struct starter *starter, const char *socket_path, const char **program);
// True once it has ended. `complaint` is then the line that it printed, or "".
bool starter_reap(struct starter *starter, char *complaint, size_t capacity);
// Ends it, if there is one. A daemon that is already in the background stays.
void starter_cancel(struct starter *starter);

// Maps memory of the daemon's, and closes the descriptor. NULL if that is -1 or of another size.
// `path` names the same memory in /proc, for a system that cannot receive descriptors.
void *system_map(int descriptor, const char *path, size_t size, bool writable);
void system_unmap(const void *memory, size_t size);

#endif
