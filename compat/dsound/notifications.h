// The events that a game wants set as a buffer's play cursor passes their offsets.
#ifndef FFSND_DSOUND_NOTIFICATIONS_H
#define FFSND_DSOUND_NOTIFICATIONS_H

#include "compat/dsound/api.h"

struct notifications {
	DSBPOSITIONNOTIFY *positions; // in rising order, so those for a stop are last
	DWORD count, count_of_offsets;
	DWORD cursor; // bytes; the events before it have been set
	DWORD passed; // bytes that the play cursor is ahead of that
};

// `size` is always the buffer's, in bytes.
HRESULT notifications_replace(struct notifications *notifications,
			      const DSBPOSITIONNOTIFY *positions, DWORD count, DWORD size);
void notifications_finish(struct notifications *notifications);

// The play cursor has jumped.
void notifications_seek(struct notifications *notifications, DWORD offset);
// The play cursor has moved on.
void notifications_pass(struct notifications *notifications, DWORD bytes, DWORD size);
// Sets the events that are due, but stops before setting the same one twice running, which its
// waiter would see as once. Returns the bytes still to be played before the next is due.
DWORD notifications_signal(struct notifications *notifications, DWORD size);
// Sets all that are due.
void notifications_signal_all(struct notifications *notifications, DWORD size);
// Sets all that are due, and those for a stop.
void notifications_signal_stop(struct notifications *notifications, DWORD size);

#endif
