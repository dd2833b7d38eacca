// Applies the sets that clients have published in their rings. See protocol/moves.h.
#ifndef FFSND_COMMANDS_MOVES_H
#define FFSND_COMMANDS_MOVES_H

#include "mixer/state/state.h"

// Takes those that are new. As commands do, they wait while their client is over its budget.
void moves_take(struct mixer *mixer);
// With `has_moves_left`, before each command that has waited too.
void moves_resume(struct mixer *mixer);
// What a listener.set does, however it came.
void moves_set_listener(struct mixer *mixer, struct mix_client *client,
			const struct listener_params *params, uint64_t ramp_frames);

#endif
