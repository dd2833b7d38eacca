// The control thread's part in a client's ring of moves. See protocol/moves.h.
#ifndef FFSND_STATE_CLIENT_MOVES_H
#define FFSND_STATE_CLIENT_MOVES_H

#include "server/state/client.h"

// Before the client's first command. It stays without a ring if the system refuses.
void client_moves_create(struct client *client);
// Closes every ring while commands are watched, so that all sets are calls, and opens them after.
// A command that is submitted later finds every published move applied.
void client_moves_review(struct engine *engine);
// Its listener's last values, whether they came in calls or in moves.
struct listener_params *client_listener(struct client *client);

#endif
