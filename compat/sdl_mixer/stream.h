// Carries what is mixed in the game's process to the daemon, and says when the next block is due.
// It keeps the daemon's pace, or the clock's while the daemon does not play.
#ifndef FFSND_SDL_MIXER_STREAM_H
#define FFSND_SDL_MIXER_STREAM_H

#include "compat/sdl_mixer/mixer.h"

// Waits for the daemon.
void stream_open(void);
void stream_handle_event(const struct ffsnd_event *event);
// Call on each tick. Gives how many blocks are due.
int stream_advance(bool is_wanted);
// One block of the device's length. With NULL its time passes, and nothing is sent.
void stream_write(const float *block, enum ffsnd_bus bus);

#endif
