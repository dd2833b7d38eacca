// Mixes in the game's process what the game wants the samples of: the music hook, the channels that
// have effects, and for a callback after the mix, everything. These expect the audio lock too.
#ifndef FFSND_SDL_MIXER_LOCAL_MIX_H
#define FFSND_SDL_MIXER_LOCAL_MIX_H

#include "compat/sdl_mixer/effects.h"

bool local_mix_open(void);
void local_mix_close(void);
void local_mix_tick(void);

// Those of MIX_CHANNEL_POST. Call local_mix_route() after a change.
struct effects *local_mix_effects(void);
void local_mix_route(void);

#endif
