// The audio thread, on which the game's callbacks run. It starts and stops with SDL's own audio,
// but no samples go to SDL. Call these without a lock.
#ifndef FFSND_SDL_MIXER_DEVICE_H
#define FFSND_SDL_MIXER_DEVICE_H

#include "compat/sdl_mixer/mixer.h"

#define DEVICE_TICK_MS 4

// `each_tick` is then called with both locks about every DEVICE_TICK_MS. False sets SDL's error.
bool device_open(const SDL_AudioSpec *spec, const char *name, void (*each_tick)(void));
void device_close(void);
// Stops the ticks and the sound, as pausing SDL's audio does.
void device_pause(bool paused);

#endif
