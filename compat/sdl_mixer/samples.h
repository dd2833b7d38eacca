// SDL's sample formats, to and from floats. No lock is needed.
#ifndef FFSND_SDL_MIXER_SAMPLES_H
#define FFSND_SDL_MIXER_SAMPLES_H

#include "compat/sdl_mixer/mixer.h"

// Interleaved frames.
struct pcm {
	Uint16 format;
	int rate, channels;
	Uint8 *bytes;
	size_t size;
};

bool samples_is_known(Uint16 format);
size_t samples_size(Uint16 format);
void samples_to_float(float *out, const Uint8 *in, Uint16 format, size_t count);
// Clips, unless the format is float.
void samples_from_float(Uint8 *out, const float *in, Uint16 format, size_t count);

#endif
