// Moves buses from one output to another. A bus that may be sounding fades out, moves in silence
// and fades in, since two devices share no clock to crossfade on.
#ifndef FFSND_COMMANDS_ROUTES_H
#define FFSND_COMMANDS_ROUTES_H

#include "mixer/state/state.h"

void routes_set(struct mixer *mixer, const struct mix_route *route);
// Before each block, while `routes_are_changing`.
void routes_advance(struct mixer *mixer);

#endif
