// Tells when the process behind a connection has died but the socket stays open, as it does when a
// forked child holds a copy. A process that writes to the socket takes the dead one's place, so a
// program may connect and then daemonise.
#ifndef FFSND_PEER_WATCH_H
#define FFSND_PEER_WATCH_H

#include <uv.h>

struct peer_watch;

// NULL if the process cannot be watched, as in another PID namespace. The others take NULL too.
struct peer_watch *peer_watch_create(uv_loop_t *loop, int socket, pid_t pid,
				     void (*on_abandoned)(void *user), void *user);
// Call it before each read from the socket.
void peer_watch_note_writer(struct peer_watch *watch);
void peer_watch_destroy(struct peer_watch *watch);

#endif
