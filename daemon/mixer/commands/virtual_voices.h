// Virtual voices: those that run on unheard while there is no slot for them.
#ifndef FFSND_COMMANDS_VIRTUAL_VOICES_H
#define FFSND_COMMANDS_VIRTUAL_VOICES_H

#include "mixer/state/state.h"

// Whether a start that gets no slot, or loses its own, may go on without.
bool virtual_voices_admit(const struct mixer *mixer, const struct mix_command *start);
// Frees the voice's slot, if it has one, and fades it out.
void virtual_voices_add(struct mixer *mixer, struct source *source);
// Before each block, when the commands for it have taken the slots that they want: gives those that
// are still free to virtual voices.
void virtual_voices_promote(struct mixer *mixer);

#endif
