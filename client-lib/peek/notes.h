// Keeps the plays in step with the game's calls, and with the daemon's answers and events.
#ifndef FFSND_NOTES_H
#define FFSND_NOTES_H

#include "client-lib/base/call.h"
#include "client-lib/peek/plays.h"

struct note {
	struct plays *plays;
	uint64_t message; // the call's number on the connection
	uint32_t id;      // of its request
	int64_t epoch_ns; // about when the daemon's clock was 0
	int64_t due_ns;   // the notes' own: when the call takes effect, or 0 for now
};

void notes_take_call(struct note note, const struct call *call);
// A play in an open batch counts at once, since the game has its id. The rest count at the end.
void notes_begin_batch(struct plays *plays);
void notes_take_batched(struct plays *plays, const struct call *call);
void notes_end_batch(struct plays *plays);

// The call has its `result`, unless it failed. A play that `is_awaited` and failed gets no ending.
void notes_take_answer(struct note note, const struct call *call, bool failed, bool is_awaited);
// The daemon's clock has been seen at that frame.
void notes_see_frame(struct plays *plays, int64_t frame);
// Of the client's own voices and music.
void notes_take_event(struct plays *plays, enum ffsnd_event_type type, struct ffsnd_value fields);
// `subject` is a voice or a channel.
void notes_take_ending(struct plays *plays, enum ffsnd_event_type type, int64_t subject,
		       int64_t track, enum ffsnd_reason reason);

#endif
