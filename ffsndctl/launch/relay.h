// Joins the FIFOs of Windows programs (see common/wine.h) to the daemon's socket, a connection for
// each pair. So they pass the socket's own checks and limits.
#ifndef FFSNDCTL_LAUNCH_RELAY_H
#define FFSNDCTL_LAUNCH_RELAY_H

#include "common/fault.h"

struct relay;

// Makes a folder that only this user can enter, names it in the environment, and serves it on a
// thread. If nothing listens at the socket when a program connects, it starts a daemon.
struct relay *relay_start(const char *socket_path, struct fault *fault);
// Removes the folder. True if any program reached the daemon.
bool relay_stop(struct relay *relay);

#endif
