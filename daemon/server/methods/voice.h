// Voices: starting them, and turning a call's parameters into the mixer's.
#ifndef FFSND_VOICE_H
#define FFSND_VOICE_H

#include "server/state/sound.h"

// Orders a start of the client's sound of that name, with every default, for the caller to adjust.
// With `voice` 0 the daemon chooses the id. It goes into the call's result.
struct mix_command *voice_start(struct call *call, const char *sound, uint64_t voice);
// The name that a start was played by.
const char *voice_sound_name(struct mix_command *start);
const char *voice_state_name(enum play_state state);

// Takes whichever voice parameters the call names.
void voice_params_read(struct voice_params *params, const struct args *args);
// Writes them all into a map that is open, as voice.play would take them.
void voice_params_pack(struct pack *pack, const struct voice_params *params);

#endif
