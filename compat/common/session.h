// A drop-in's private client: one libffsnd handle behind a lock, and a thread that sends its
// commands, reconnects and delivers its events, so that the game's own threads never have to.
#ifndef FFSND_COMPAT_SESSION_H
#define FFSND_COMPAT_SESSION_H

#include <ffsnd.h>
#include <pthread.h>

struct session;

struct session_options {
	int voices;
	const char *layout; // unless `ffsndctl launch` names one; NULL for the output's own
	bool forget_sets;   // as in struct ffsnd_connect_options
	// Called on the session's thread, with the lock held. Failed commands are logged anyway.
	ffsnd_event_handler *on_event;
	// The same, before each sending: the place for commands that sum up many of the game's
	// calls.
	void (*before_send)(void *user);
	void *user;
	pthread_mutex_t *lock; // for sessions that share one; NULL gives it its own
};

// Starts a daemon if there is none. NULL, with the reason logged, if none can be reached.
struct session *session_open(const struct session_options *options);
// Call it without the lock.
void session_close(struct session *session);

// The lock is not recursive. A drop-in may guard its own state with it too.
struct ffsnd *session_lock(struct session *session);
void session_unlock(struct session *session);
// For a caller that already holds the lock.
struct ffsnd *session_handle(const struct session *session);
// Call with the lock held, after any command. The thread sends it within a millisecond, together
// with those that follow it, so that a game's frame costs one system call.
void session_send(struct session *session);

#endif
