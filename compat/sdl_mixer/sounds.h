// The daemon's copies of chunks. A game may build a chunk itself, or rewrite one at any time, so a
// copy is found by the address of the samples, and is checked against them by hashes.
#ifndef FFSND_SDL_MIXER_SOUNDS_H
#define FFSND_SDL_MIXER_SOUNDS_H

#include "compat/sdl_mixer/samples.h"

struct sound;

// Hashes a chunk that was just loaded. NULL for want of memory. No lock is needed.
struct sound *sound_create(const Mix_Chunk *chunk);
// Takes it over, and sends `pcm`, which must sound as the chunk does.
void sounds_add(struct sound *sound, const struct pcm *pcm);
// A share of the chunk's copy, sent now if need be. NULL if the chunk has to be streamed.
struct sound *sounds_acquire(const Mix_Chunk *chunk);
void sound_release(struct sound *sound);
void sounds_forget(const Mix_Chunk *chunk);
void sounds_close(void);

const char *sound_name(const struct sound *sound);
// Checks `size` bytes from `offset` on, round the end. A copy that differs is not acquired again.
bool sound_matches(struct sound *sound, size_t offset, size_t size);

#endif
