// The voice.* and group.* methods, and starting a voice for other methods.
#ifndef FFSND_VOICE_H
#define FFSND_VOICE_H

#include "server/rpc/request.h"

// Makes a start of the client's sound of that name, with every default, for the caller to adjust.
// With `voice` 0 the daemon chooses the id. It goes into the call's result.
struct mix_command *voice_start(struct call *call, const char *sound, uint64_t voice);
// The name that a start was played by.
const char *voice_sound_name(struct mix_command *start);
const char *voice_state_name(enum play_state state);

#endif
