// The socket that games connect to: systemd's, or one of our own.
#ifndef FFSND_LISTENER_H
#define FFSND_LISTENER_H

#include <sys/stat.h>
#include <sys/un.h>

#include "common/fault.h"

struct listener {
	int socket;
	struct sockaddr_un address; // empty if the socket is systemd's
	struct stat file;           // as we made it
};

// `path` is that of --socket, or NULL. A socket that a dead daemon left is replaced.
bool listener_open(struct listener *listener, const char *path, struct fault *fault);
// Removes the file, if it is still the one that we made. The descriptor stays open.
void listener_remove(const struct listener *listener);

#endif
