// The listening socket that games connect to: inherited from systemd, or created here.
#ifndef FFSND_ENDPOINT_H
#define FFSND_ENDPOINT_H

#include <sys/stat.h>
#include <sys/un.h>

#include "common/fault.h"

struct endpoint {
	int socket;
	struct sockaddr_un address; // empty if the socket is systemd's
	struct stat file;           // of the socket's file, when it was created
};

// `path` is that of --socket, or NULL. A socket that a dead daemon left is replaced.
bool endpoint_open(struct endpoint *endpoint, const char *path, struct fault *fault);
// Removes the file, if it is still the one that we made. The descriptor stays open.
void endpoint_remove(const struct endpoint *endpoint);

#endif
