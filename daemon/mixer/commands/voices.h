// Voices: which slot a start gets, and which voices a set or a stop reaches.
#ifndef FFSND_VOICES_H
#define FFSND_VOICES_H

#include "mixer/state/state.h"

void voices_play(struct mixer *mixer, struct mix_command *start);
// Gives a source the sample or stream of its start.
void voices_supply(struct mixer *mixer, struct source *source);
// A set, a stop or a seek.
void voices_change(struct mixer *mixer, const struct mix_command *command);
// The start of the client's voice that plays, else of the first that waits, else NULL.
struct mix_command *voices_find(struct mix_client *client, uint64_t voice);

#endif
