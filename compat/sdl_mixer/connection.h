// A further connection to the daemon, for calls that wait, so that they hold up no other thread.
#ifndef FFSND_SDL_MIXER_CONNECTION_H
#define FFSND_SDL_MIXER_CONNECTION_H

#include "compat/sdl_mixer/mixer.h"

#define CONNECTION_PATIENCE_MS 10000

// Makes calls of libffsnd, and gives the first error. `name` is free for a decoder.
typedef int connection_job(struct ffsnd *ffsnd, const char *name, void *user);

// Runs the job, and again if the daemon restarts under it. `timeout_ms` is for each of its calls,
// and for the daemon to come back. A failure sets SDL's error. Call it without the state lock.
int connection_run(connection_job *job, void *user, int timeout_ms);

#endif
