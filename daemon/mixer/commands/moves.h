// Applies the sets that clients have published in their rings. See protocol/moves.h.
#ifndef FFSND_COMMANDS_MOVES_H
#define FFSND_COMMANDS_MOVES_H

#include "mixer/state/state.h"

void moves_apply(struct mixer *mixer);
// What a listener.set does, however it came.
void moves_set_listener(struct mixer *mixer, struct mix_client *client,
			const struct listener_params *params, uint64_t ramp_frames);

#endif
