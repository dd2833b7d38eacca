// Accepts connections, gives each its turn, and closes them.
#ifndef FFSND_RPC_SOCKET_H
#define FFSND_RPC_SOCKET_H

#include "server/rpc/dispatch.h"

// `handlers` is a list of lists, and ends with NULL.
bool socket_init(struct rpc *rpc, struct engine *engine, const struct handler *const *handlers);
// Takes over a socket that is listening.
bool socket_listen(struct rpc *rpc, int socket, struct fault *fault);
// Once in each turn of the loop, before the rest.
void socket_begin_turn(struct rpc *rpc);
// Dispatches a few messages of each connection. True if it could go on at once.
bool socket_dispatch(struct rpc *rpc);
// Writes what it can, and frees the connections that are over. True if that made more work.
bool socket_flush(struct rpc *rpc);
void socket_stop_listening(struct rpc *rpc);
// Every client leaves with its connection.
void socket_close_all(struct rpc *rpc);
void socket_release(struct rpc *rpc);

#endif
