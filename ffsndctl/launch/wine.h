// Sets Wine up for one run on the drop-in dsound.dll.
#ifndef FFSNDCTL_LAUNCH_WINE_H
#define FFSNDCTL_LAUNCH_WINE_H

#include <sys/types.h>

#include "common/fault.h"

struct wine_run {
	struct prefix *prefix;
	struct relay *relay;
};

// Whether a command starts Wine, as far as its words and the environment tell.
bool wine_is_wanted(char *const *words);
// The value for WINEDLLOVERRIDES, which the caller frees.
char *wine_overrides(void);

// `drop_ins` is their folder. With a warning, it may succeed and leave `run` empty.
bool wine_begin(struct wine_run *run, char *const *words, const char *drop_ins,
		const char *socket_path, struct fault *fault);
// True if a Windows program reached the daemon.
bool wine_end(struct wine_run *run);

// Whether the process is a Windows program, and not one of Wine's own services.
bool wine_is_program(pid_t pid);

#endif
