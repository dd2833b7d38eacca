// What each command does when its frame comes.
#ifndef FFSND_APPLY_H
#define FFSND_APPLY_H

#include "mixer/state/state.h"

// Takes what was submitted, and applies all that is due.
void apply_submitted(struct mixer *mixer);
void apply_due(struct mixer *mixer);
// The mixer's part of a speaker set-up.
void apply_speakers(struct mix_output *output, const struct speaker_setup *setup);

#endif
