// Ends a client whose connection has closed.
#ifndef FFSND_STATE_LEAVE_H
#define FFSND_STATE_LEAVE_H

#include "server/state/client.h"

// Fades its sounds and frees what it holds.
void client_leave(struct client *client);

#endif
