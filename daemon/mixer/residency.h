// Keeps page faults off the audio thread without making an idle daemon large.
//
// What every mixer uses is resident from mixer_create() on. The memory of a feature that many games
// never use is made resident by the control thread, as it submits the first command that needs it.
#ifndef FFSND_RESIDENCY_H
#define FFSND_RESIDENCY_H

#include "mixer/state/state.h"

// For a new mixer.
void residency_init(struct mixer *mixer);
// For a chain of commands, before the audio thread can see them.
void residency_prepare(struct mixer *mixer, const struct mix_command *first,
		       const struct mix_command *last);

#endif
