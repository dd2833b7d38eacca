// MIX_QUERY, which takes a snapshot of what is playing, and MIX_DRAIN.
#ifndef FFSND_QUERY_H
#define FFSND_QUERY_H

#include "mixer/state/state.h"

void query_answer(struct mixer *mixer, const struct mix_command *query);
// Gives back the MIX_DRAIN commands that have nothing left to wait for.
void query_check_drains(struct mixer *mixer);

#endif
