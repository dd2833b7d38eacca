// The process's private client: one libffsnd handle, the lock that guards it and all of the DLL's
// state, and a thread that sends, reconnects and follows the buffers that play.
#ifndef FFSND_DSOUND_CLIENT_H
#define FFSND_DSOUND_CLIENT_H

#include "client-lib/ffsnd.h"
#include "common/clock.h"
#include "compat/dsound/api.h"

#define CLIENT_VOICES 256

extern struct client {
	CRITICAL_SECTION lock;
	struct ffsnd *ffsnd;
	DWORD speakers; // the daemon's layout, as DSSPEAKER_*
} client;

// The thread calls these, with the lock.
struct client_hooks {
	// Returns when to call it again, at the latest.
	int64_t (*update)(void);
	void (*on_disconnected)(void);
};

void client_init(void);
// Connects on its first call, and stays connected. A daemon that is away is no failure.
bool client_open(const struct client_hooks *hooks);
// Has the thread update within about a millisecond, so that a game's frame is sent as one.
void client_wake(void);

static inline void client_unlock(CRITICAL_SECTION **lock) {
	LeaveCriticalSection(*lock);
}

// Holds the lock, which is recursive, to the end of the block.
#define HOLD_LOCK \
	__attribute__((cleanup(client_unlock), unused)) CRITICAL_SECTION *held = &client.lock; \
	EnterCriticalSection(&client.lock)

#endif
