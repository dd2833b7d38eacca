// The samples of rewritable sounds and queues. Each keeps only what it holds now, however many
// calls have written to it.
#ifndef FFSND_RESTORE_CONTENTS_H
#define FFSND_RESTORE_CONTENTS_H

#include "client-lib/restore/objects.h"

// For a sound.create or a queue.open that has become an object.
void contents_init(struct object *sound, const struct call *call);
// Takes a write, an append or a removal. One that a daemon would refuse changes nothing.
void contents_edit(struct restore_state *state, struct object *sound, const struct call *call);
// Sends the calls that fill the sound again.
void contents_send(struct restore_state *state, const struct object *sound,
		   const struct call_sink *sink);

#endif
