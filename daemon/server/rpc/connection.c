#include "server/rpc/connection.h"

#include <poll.h>
#include <sys/param.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/log.h"
#include "server/rpc/call.h"
#include "server/rpc/event.h"
#include "server/rpc/peer_watch.h"
#include "server/server.h"
#include "server/state/client.h"

#define TURN_MESSAGES 64
#define TURN_OUTPUT (64 << 10) // long answers end a turn early
#define INPUT_CHUNK (64 << 10)
#define READ_AHEAD (256 << 10)
#define INPUT_TOTAL_MAX ((size_t)256 << 20)
// Endings are never dropped, so a peer that stops reading has to be let go in the end.
#define UNREAD_FATAL (8 * UNREAD_MAX)
#define QUEUED_JOBS_MAX 1024
// More than may be pending, so that a client with too many starts is told so and not held up.
#define WAITING_CALLS_MAX (2 * SCHEDULED_MAX)

static uv_stream_t *stream_of(struct connection *connection) {
	return (uv_stream_t *)&connection->pipe;
}

static size_t buffered(const struct connection *connection) {
	return connection->input_end - connection->input_start;
}

size_t connection_unread(const struct connection *connection) {
	return connection->output.buffer.size + connection->pipe.write_queue_size;
}

// Leaves at least half a chunk free. A call may still be holding the old buffer.
static bool make_input_room(struct connection *connection) {
	struct blob *input = connection->input;
	size_t kept = buffered(connection);
	if (input && input->users == 1 &&
	    input->capacity - connection->input_end >= INPUT_CHUNK / 2) {
		return true;
	}
	size_t capacity = kept < INPUT_CHUNK / 2 ? INPUT_CHUNK : kept + MAX(kept / 2, INPUT_CHUNK);
	if (input && input->users == 1) {
		if (connection->input_start > 0) {
			memmove(input->bytes, input->bytes + connection->input_start, kept);
		}
		input = realloc(input, sizeof(*input) + capacity);
	} else if ((input = blob_create(capacity)) && connection->input) {
		memcpy(input->bytes, connection->input->bytes + connection->input_start, kept);
		blob_release(connection->input);
	}
	if (!input) {
		return false;
	}
	input->capacity = capacity;
	connection->input = input;
	connection->input_start = 0;
	connection->input_end = kept;
	return true;
}

static void on_alloc(uv_handle_t *handle, size_t suggested, uv_buf_t *buffer) {
	(void)suggested;
	struct connection *connection = handle->data;
	*buffer = uv_buf_init(NULL, 0);
	peer_watch_note_writer(connection->watch);
	if (make_input_room(connection)) {
		size_t room = connection->input->capacity - connection->input_end;
		*buffer = uv_buf_init((char *)connection->input->bytes + connection->input_end,
				      (unsigned)MIN(room, INPUT_CHUNK));
	}
}

static void stop_reading(struct connection *connection) {
	uv_read_stop(stream_of(connection));
	connection->is_reading = false;
}

static void on_read(uv_stream_t *stream, ssize_t size, const uv_buf_t *buffer) {
	(void)buffer;
	struct connection *connection = stream->data;
	struct fault fault;
	if (size == UV_ENOBUFS) {
		fault_no_memory(&fault);
		connection_refuse(connection, &fault);
	} else if (size < 0) {
		connection->has_ended = true;
		stop_reading(connection);
	} else if (size > 0) {
		connection->input_end += (size_t)size;
		connection->server->input_bytes += (size_t)size;
		connection->has_input = true;
		// The rest waits in the socket, which in time makes the sender wait.
		if (buffered(connection) - connection->walk.size >= connection->read_ahead) {
			stop_reading(connection);
		}
	}
}

static void start_reading(struct connection *connection) {
	if (!connection->is_reading && !connection->has_ended) {
		connection->is_reading =
			uv_read_start(stream_of(connection), on_alloc, on_read) == 0;
		connection->has_ended = !connection->is_reading;
	}
}

// A silent client is left alone, since it may have daemonised and be yet to speak.
static void on_abandoned(void *user) {
	struct connection *connection = user;
	uv_os_fd_t descriptor = -1;
	if (connection->is_founder && connection->client && connection->client->command_count > 0 &&
	    uv_fileno((uv_handle_t *)&connection->pipe, &descriptor) == 0) {
		shutdown(descriptor, SHUT_RDWR); // from here on, as if the peer had closed it
	}
}

static bool admit(struct connection *connection, struct fault *fault) {
	uv_os_fd_t descriptor = -1;
	struct ucred peer = {.uid = (uid_t)-1};
	uv_fileno((uv_handle_t *)&connection->pipe, &descriptor);
	getsockopt(descriptor, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof(peer)});
	connection->pid = peer.pid;
	connection->watch = peer_watch_create(connection->pipe.loop, descriptor, peer.pid,
					      on_abandoned, connection);
	if (peer.uid != geteuid()) {
		return fault_set(fault, FAULT_DENIED,
				 "this daemon serves only user %u, not user %u", geteuid(),
				 peer.uid);
	}
	return connection->server->connection_count <= CONNECTIONS_MAX ||
	       fault_set(fault, FAULT_LIMIT, "the daemon takes %d connections at most",
			 CONNECTIONS_MAX);
}

void connection_accept(struct server *server) {
	struct connection *connection = calloc(1, sizeof(*connection));
	if (!connection) {
		// libuv would stop listening for good if this one were left unaccepted.
		log_error("out of memory");
		abort();
	}
	connection->server = server;
	connection->read_ahead = READ_AHEAD;
	list_init(&connection->calls);
	list_init(&connection->lingering);
	list_append(&server->connections, &connection->link);
	server->connection_count++;
	uv_pipe_init(server->loop, &connection->pipe, false);
	connection->pipe.data = connection;
	uv_accept((uv_stream_t *)&server->listener, stream_of(connection));

	struct fault fault;
	if (admit(connection, &fault)) {
		start_reading(connection);
	} else {
		connection_refuse(connection, &fault);
		connection_flush(connection);
	}
}

static bool must_wait(struct connection *connection) {
	struct client *client = connection->client;
	return connection->blocker || connection_unread(connection) >= UNREAD_MAX ||
	       (client && (client->job_count >= QUEUED_JOBS_MAX ||
			   client->call_count >= WAITING_CALLS_MAX || commands_hold_back(client)));
}

static void await_input(struct connection *connection) {
	struct fault fault;
	connection->has_input = false;
	connection->read_ahead = buffered(connection) - connection->walk.size + READ_AHEAD;
	if (buffered(connection) == 0 && connection->input) {
		connection->input_start = connection->input_end = 0;
		if (connection->input->capacity > 2 * READ_AHEAD || connection->input->users > 1) {
			blob_release(connection->input);
			connection->input = NULL;
		}
	}
	if (connection->server->input_bytes > INPUT_TOTAL_MAX &&
	    buffered(connection) > READ_AHEAD) {
		fault_set(&fault, FAULT_LIMIT,
			  "all connections together may have 256 MiB of unfinished input");
		connection_refuse(connection, &fault);
	} else {
		start_reading(connection);
	}
}

static void dispatch_next(struct connection *connection) {
	struct span message = {connection->input->bytes + connection->input_start,
			       buffered(connection)};
	struct fault fault;
	enum walk_result result = wire_walk(&connection->walk, message, &fault);
	if (result == WALK_UNFINISHED) {
		await_input(connection);
		return;
	}
	if (result == WALK_REFUSED) {
		connection_refuse(connection, &fault);
		return;
	}
	message.size = connection->walk.size;
	connection->walk.size = connection->walk.values = 0;
	connection->read_ahead = READ_AHEAD;
	connection->input_start += message.size;
	connection->server->input_bytes -= message.size;
	dispatch_message(connection, message);
}

// A peer that has only shut its sending side, as socat does, still gets its answers.
static bool is_finished(struct connection *connection) {
	if (!connection->has_ended || connection->has_input) {
		return false;
	}
	struct pollfd peer = {.fd = -1};
	uv_fileno((uv_handle_t *)&connection->pipe, &peer.fd);
	return (list_empty(&connection->calls) && list_empty(&connection->lingering) &&
		connection_unread(connection) == 0) ||
	       connection->is_deaf || poll(&peer, 1, 0) > 0;
}

static bool dispatch_some(struct connection *connection) {
	size_t output_end = connection->output.buffer.size + TURN_OUTPUT;
	for (unsigned count = 0; connection->has_input && !connection->is_closed; count++) {
		if (connection->server->quitting || must_wait(connection)) {
			return false;
		}
		if (count == TURN_MESSAGES || connection->output.buffer.size > output_end) {
			return true;
		}
		dispatch_next(connection);
	}
	return false;
}

bool connection_take_turn(struct connection *connection) {
	bool more = dispatch_some(connection);
	return call_give_turn(connection) || more;
}

static void on_written(uv_write_t *request, int status) {
	struct connection *connection = CONTAINER_OF(request, struct connection, write);
	msgpack_sbuffer_destroy(&connection->writing);
	connection->writing = (msgpack_sbuffer){0};
	connection->is_deaf |= status < 0;
}

static void write_output(struct connection *connection) {
	msgpack_sbuffer *output = &connection->output.buffer;
	uv_buf_t rest = uv_buf_init(output->data, (unsigned)output->size);
	int written = uv_try_write(stream_of(connection), &rest, 1);
	if (written < 0 && written != UV_EAGAIN) {
		connection->is_deaf = true;
	} else if ((size_t)MAX(written, 0) < output->size) {
		rest.base += MAX(written, 0);
		rest.len -= (size_t)MAX(written, 0);
		connection->is_deaf = uv_write(&connection->write, stream_of(connection), &rest, 1,
					       on_written) < 0;
		if (!connection->is_deaf) {
			connection->writing = *output;
			*output = (msgpack_sbuffer){0};
		}
	}
	pack_clear(&connection->output);
}

static void on_closed(uv_handle_t *handle) {
	struct connection *connection = handle->data;
	blob_release(connection->input);
	pack_release(&connection->output);
	free(connection);
}

bool connection_flush(struct connection *connection) {
	bool was_full = connection_unread(connection) >= UNREAD_MAX;
	if (connection->lost && !was_full) {
		event_send_overflow(connection);
	}
	if (connection->output.failed || connection_unread(connection) > UNREAD_FATAL) {
		log_warning("closed the connection of process %d, which does not read its events",
			    connection->pid);
		connection->is_deaf = true;
		connection_close(connection);
	}
	if (connection->is_deaf) {
		pack_clear(&connection->output);
	} else if (connection->output.buffer.size > 0 && !connection->writing.data) {
		write_output(connection);
	}
	if (!connection->is_closed && !is_finished(connection)) {
		return was_full && connection_unread(connection) < UNREAD_MAX;
	}
	connection_close(connection);
	list_remove(&connection->link);
	peer_watch_destroy(connection->watch);
	uv_close((uv_handle_t *)&connection->pipe, on_closed);
	return true;
}

void connection_close(struct connection *connection) {
	if (connection->is_closed) {
		return;
	}
	struct server *server = connection->server;
	struct client *client = connection->client;
	connection->is_closed = true;
	connection->client = NULL;
	stop_reading(connection);
	server->connection_count--;
	server->input_bytes -= buffered(connection);
	call_orphan_all(connection);
	event_subscribe(connection, 0);
	if (connection->is_founder) {
		client_leave(client);
	}
}

void connection_refuse(struct connection *connection, const struct fault *fault) {
	struct server *server = connection->server;
	uint64_t second = uv_now(server->loop) / 1000;
	// One line a second is enough to explain it, and a loop of refusals cannot flood the log.
	if (second != server->last_refusal_second) {
		server->last_refusal_second = second;
		log_warning("closed the connection of process %d: %s", connection->pid,
			    fault->message);
	}
	event_send_error(connection, NULL, fault);
	connection_close(connection);
}
