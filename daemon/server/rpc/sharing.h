// What a connection shares with a local library: its client's status table, in it a receipt that
// says how many of the connection's messages the table reflects, a ring for bulk data, and for the
// client's founder a ring of moves.
#ifndef FFSND_SHARING_H
#define FFSND_SHARING_H

#include "server/rpc/request.h"

// For hello. Describes in the result what there is, and has the descriptors sent with it.
void sharing_begin(struct call *call);
// After a turn of messages: has the mixer confirm them, and takes in a little bulk data. True if
// there may be more to do.
bool sharing_continue(struct connection *connection);
void sharing_end(struct connection *connection);

#endif
