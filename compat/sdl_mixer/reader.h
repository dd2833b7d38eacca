// Fetches the music's samples from a decoder of the daemon, on a thread of its own, so that the mix
// in the game's process never waits for them. It goes on from its place after a restart.
#ifndef FFSND_SDL_MIXER_READER_H
#define FFSND_SDL_MIXER_READER_H

#include "compat/sdl_mixer/source.h"

struct music_place {
	double seconds; // past the end of the loop, it folds into it and uses up passes
	int passes;     // 0 is endless
};

struct reader;

// The samples come at the device's rate. NULL for want of memory.
struct reader *reader_open(struct source *source, struct music_place place);
void reader_close(struct reader *reader);
// Adds frames with the device's channels to `mix`, and gives how many: none if too few have come.
size_t reader_mix(struct reader *reader, float *mix, size_t frames, float gain);
bool reader_has_ended(struct reader *reader);

// Puts the place into the options of a play or a decoder.
void music_place_apply(struct music_place place, struct ffsnd_music_options *options);

#endif
