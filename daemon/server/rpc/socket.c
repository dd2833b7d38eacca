#include "server/rpc/socket.h"

#include <sys/socket.h>
#include <unistd.h>

#include "server/rpc/event.h"
#include "server/rpc/sharing.h"
#include "server/rpc/uploads.h"
#include "server/state/client_moves.h"
#include "server/state/leave.h"

#define CONNECTIONS_MAX 64
#define NEWCOMERS_A_TURN 8
#define TURN_MESSAGES 64
#define TURN_OUTPUT (64 << 10)  // long answers end a turn early
#define PENDING_PER_MESSAGE 256 // and so does comparing each message with many pending commands
// Endings are never dropped, so a peer that stops reading has to be let go in the end.
#define UNREAD_FATAL (8 * UNREAD_MAX)
#define QUEUED_JOBS_MAX 4096 // so that commands pass a level's worth of loads
// More than may be pending, so that a client with too many starts is told so and not held up.
#define WAITING_CALLS_MAX (2 * SCHEDULED_MAX)

// Its client leaves with it, if it founded one, and so do the connections that joined that client.
static void close_connection(struct connection *connection) {
	if (connection->is_closed) {
		return;
	}
	struct client *client = connection->client;
	connection->is_closed = true;
	connection->client = NULL;
	if (--connection->rpc->connection_count == 0 && connection->rpc->last_closed) {
		connection->rpc->last_closed(connection->rpc);
	}
	connection_end_input(connection);
	request_orphan_all(connection);
	sharing_end(connection);
	event_subscribe(connection, 0);
	if (!connection->is_founder) {
		return;
	}
	list_for_each(link, &connection->rpc->connections) {
		if (connection_of(link)->client == client) {
			close_connection(connection_of(link));
		}
	}
	client_leave(client);
}

static void refuse(struct connection *connection, const struct fault *fault) {
	struct rpc *rpc = connection->rpc;
	uint64_t second = uv_now(rpc->engine->loop) / 1000;
	// One line a second is enough to explain it, and a loop of refusals cannot flood the log.
	if (second != rpc->last_refusal_second) {
		rpc->last_refusal_second = second;
		log_warning("closed the connection of process %d: %s", connection->pid,
			    fault->message);
	}
	event_send_error(connection, NULL, fault);
	close_connection(connection);
}

static bool must_wait(struct connection *connection) {
	const struct engine *engine = connection->rpc->engine;
	struct client *client = connection->client;
	return engine->quitting || (engine->awaited_count && engine->manual_clock) ||
	       connection->blocker || connection_unread(connection) >= UNREAD_MAX ||
	       (client && (client->job_count >= QUEUED_JOBS_MAX ||
			   client->call_count >= WAITING_CALLS_MAX || commands_hold_back(client)));
}

static bool dispatch_some(struct connection *connection) {
	struct engine *engine = connection->rpc->engine;
	size_t output_end = connection->output.buffer.size + TURN_OUTPUT;
	bool more = false;
	for (unsigned count = 0; connection->has_input && !connection->is_closed; count++) {
		// On a manual clock a message must meet the same state however soon it comes.
		while (engine->out.has_unsent_news && engine->manual_clock) {
			more |= event_exchange(engine);
		}
		if (must_wait(connection)) {
			break;
		}
		if (count >= TURN_MESSAGES || connection->output.buffer.size > output_end) {
			return true;
		}
		struct span message;
		struct fault fault;
		if (!connection_next_message(connection, &message, &fault) ||
		    (message.size && !uploads_dispatch(connection, message, &fault))) {
			refuse(connection, &fault);
		}
		count += connection->client
				 ? connection->client->pending_commands / PENDING_PER_MESSAGE
				 : 0;
	}
	return more;
}

bool socket_dispatch(struct rpc *rpc) {
	bool more = false;
	list_for_each(link, &rpc->connections) {
		more |= dispatch_some(connection_of(link));
		more |= sharing_continue(connection_of(link));
		more |= request_give_turn(connection_of(link));
	}
	client_moves_review(rpc->engine);
	return more;
}

// A peer that has only shut its sending side, as socat does, still gets its answers. A game that
// has died leaves even while its last messages wait for a disk.
static bool is_finished(struct connection *connection) {
	if (connection->has_input) {
		return connection->has_ended && connection->is_founder &&
		       connection->client->job_count && must_wait(connection) &&
		       connection_has_hung_up(connection);
	}
	return connection->has_ended &&
	       ((list_empty(&connection->requests) && list_empty(&connection->lingering) &&
		 connection_unread(connection) == 0) ||
		connection->is_deaf || connection_has_hung_up(connection));
}

static bool flush(struct connection *connection) {
	bool was_full = connection_unread(connection) >= UNREAD_MAX;
	if (connection->lost && !was_full) {
		event_send_overflow(connection);
	}
	if (connection->output.failed || connection_unread(connection) > UNREAD_FATAL) {
		log_warning("closed the connection of process %d, which does not read its events",
			    connection->pid);
		connection->is_deaf = true;
		close_connection(connection);
	}
	connection_write(connection);
	if (!connection->is_closed && !is_finished(connection)) {
		return was_full && connection_unread(connection) < UNREAD_MAX;
	}
	close_connection(connection);
	connection_destroy(connection);
	return true;
}

bool socket_flush(struct rpc *rpc) {
	bool more = false;
	list_for_each(link, &rpc->connections) {
		more |= flush(connection_of(link));
	}
	return more;
}

static void admit(struct rpc *rpc) {
	uid_t user = 0;
	struct connection *connection = connection_accept(rpc, &user);
	struct fault fault;
	rpc->connection_count++;
	if (user != geteuid()) {
		fault_set(&fault, FAULT_DENIED, "this daemon serves only user %u, not user %u",
			  geteuid(), user);
	} else if (rpc->connection_count > CONNECTIONS_MAX) {
		fault_set(&fault, FAULT_LIMIT, "the daemon takes %d connections at most",
			  CONNECTIONS_MAX);
	} else {
		connection_start_reading(connection);
		return;
	}
	refuse(connection, &fault);
	flush(connection);
}

// The turn's last is left for socket_begin_turn(), which makes libuv pause. Before 1.45 it would
// accept all that are waiting, and peers that had already gone would use up CONNECTIONS_MAX.
static void on_connection(uv_stream_t *listener, int status) {
	struct rpc *rpc = listener->data;
	if (status < 0) {
		log_warning("cannot accept a connection: %s", uv_strerror(status));
	} else if (++rpc->newcomers < NEWCOMERS_A_TURN) {
		admit(rpc);
	}
}

void socket_begin_turn(struct rpc *rpc) {
	if (rpc->newcomers == NEWCOMERS_A_TURN) {
		admit(rpc);
	}
	rpc->newcomers = 0;
}

bool socket_init(struct rpc *rpc, struct engine *engine, const struct handler *const *handlers) {
	*rpc = (struct rpc){.engine = engine, .dispatch = dispatch_create(handlers)};
	list_init(&rpc->connections);
	uv_pipe_init(engine->loop, &rpc->listener, false);
	rpc->listener.data = rpc;
	return rpc->dispatch;
}

bool socket_listen(struct rpc *rpc, int socket, struct fault *fault) {
	int error = uv_pipe_open(&rpc->listener, socket);
	error = error ? error : uv_listen((uv_stream_t *)&rpc->listener, SOMAXCONN, on_connection);
	return !error || fault_from_errno(fault, -error, "cannot listen on the socket");
}

void socket_stop_listening(struct rpc *rpc) {
	uv_close((uv_handle_t *)&rpc->listener, NULL);
}

void socket_close_all(struct rpc *rpc) {
	list_for_each(link, &rpc->connections) {
		close_connection(connection_of(link));
	}
	socket_flush(rpc);
}

void socket_release(struct rpc *rpc) {
	request_free_spare(rpc);
	pack_release(&rpc->event);
	free(rpc->dispatch);
}
