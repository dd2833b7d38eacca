// What is particular to voices: their slots, the calls that target them, and whether they loop.
#ifndef FFSND_RESTORE_VOICES_H
#define FFSND_RESTORE_VOICES_H

#include "client-lib/restore/objects.h"

// Fills in a new voice's slot and sound, from its play.
void voice_init(struct restore_state *state, struct object *voice, const struct call *play);
// Whether a set or a stop that names no single voice reaches this one.
bool voice_is_target(struct restore_state *state, const struct object *voice,
		     const struct call *call);
// Whether a new daemon is to play it: it loops for ever, or has yet to start.
bool voice_is_restorable(const struct restore_state *state, const struct object *voice);
// The mask that names an FF8 effect channel, or 0 if none does.
int64_t ff8_channel_mask(int64_t channel);

// A voice that has been sought, or was started with `offset_frames`, keeps its place: that
// parameter, and the position of its playhead after it.
void voice_begin(struct restore_state *state, struct object *voice, int64_t time_ns);
void voice_seek(struct restore_state *state, struct object *voice, const struct call *seek);
// After a bus may have been paused or resumed.
void voices_retime(struct restore_state *state, int64_t time_ns);

#endif
