// The chain of effects on a channel or on the whole mix. These expect the audio lock too.
#ifndef FFSND_SDL_MIXER_EFFECTS_H
#define FFSND_SDL_MIXER_EFFECTS_H

#include "compat/sdl_mixer/mixer.h"

// What Mix_SetPanning(), Mix_SetDistance() and Mix_SetPosition() have set.
struct position {
	float gains[FFSND_SPEAKERS]; // for each of the device's channels
	float nearness;
};

struct effects {
	struct effect {
		Mix_EffectFunc_t run; // NULL for the position's place in the chain
		Mix_EffectDone_t done;
		void *user;
	} * chain;
	int count;
	bool has_position;
	struct position position;
};

// Each gives false with SDL's error set.
bool effects_add(struct effects *effects, struct effect effect);
bool effects_remove(struct effects *effects, int channel, Mix_EffectFunc_t run);
bool effects_set_position(struct effects *effects, const struct position *position);

void effects_clear(struct effects *effects, int channel);
struct position effects_position(const struct effects *effects);
// False if a voice's gains can do all that they do.
bool effects_need_samples(const struct effects *effects);
// The samples are in the device's format.
void effects_run(struct effects *effects, int channel, Uint8 *samples, size_t size);

#endif
