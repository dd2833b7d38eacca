// What the game has set up in the daemon, kept so that a new daemon can be given it again. This
// module takes calls and events in; objects.h has the model, and replay.h turns it into calls.
#ifndef FFSND_RESTORE_STATE_H
#define FFSND_RESTORE_STATE_H

#include "client-lib/restore/objects.h"

void restore_state_init(struct restore_state *state, struct events *events);
void restore_state_finish(struct restore_state *state);

// Takes in an event, a call that succeeded, or a call that there was no daemon to refuse.
void restore_state_note(struct restore_state *state, const struct call *call);
// Applies what was scheduled up to that time.
void restore_state_advance(struct restore_state *state, int64_t time_ns);
// Ends the voices and tracks that will not come back, or with `all` every one. From now until the
// next restore, the library makes the endings that the daemon would have sent.
void restore_state_go_offline(struct restore_state *state, bool all);
// Corrects the estimate of the daemon's clock, which was at that frame between those two times.
void restore_state_see_frame(struct restore_state *state, int64_t frame, int64_t earliest_ns,
			     int64_t latest_ns);

#endif
