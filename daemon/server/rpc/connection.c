#include "server/rpc/connection.h"

#include <poll.h>
#include <stdalign.h>
#include <sys/param.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/log.h"
#include "server/rpc/peer_watch.h"

#define INPUT_CHUNK (64 << 10)
#define READ_AHEAD (256 << 10)
#define INPUT_TOTAL_MAX ((size_t)256 << 20)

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
	if (size < 0) {
		connection->has_ended = true;
		stop_reading(connection);
	} else if (size > 0) {
		connection->input_end += (size_t)size;
		connection->rpc->input_bytes += (size_t)size;
		connection->has_input = true;
		// The rest waits in the socket, which in time makes the sender wait.
		if (buffered(connection) - connection->walk.size >= connection->read_ahead) {
			stop_reading(connection);
		}
	}
}

void connection_start_reading(struct connection *connection) {
	if (!connection->is_reading && !connection->has_ended) {
		connection->is_reading =
			uv_read_start(stream_of(connection), on_alloc, on_read) == 0;
		connection->has_ended = !connection->is_reading;
	}
}

static int descriptor_of(struct connection *connection) {
	uv_os_fd_t descriptor = -1;
	uv_fileno((uv_handle_t *)&connection->pipe, &descriptor);
	return descriptor;
}

// A silent client is left alone, since it may have daemonised and be yet to speak.
static void on_abandoned(void *user) {
	struct connection *connection = user;
	if (connection->is_founder && connection->client && connection->client->command_count > 0) {
		// From here on, it is as if the peer had closed it.
		shutdown(descriptor_of(connection), SHUT_RDWR);
	}
}

struct connection *connection_accept(struct rpc *rpc, uid_t *user) {
	struct connection *connection = calloc(1, sizeof(*connection));
	if (!connection) {
		// libuv would stop listening for good if this one were left unaccepted.
		log_error("out of memory");
		abort();
	}
	connection->rpc = rpc;
	connection->read_ahead = READ_AHEAD;
	list_init(&connection->requests);
	list_init(&connection->lingering);
	list_append(&rpc->connections, &connection->link);
	uv_pipe_init(rpc->engine->loop, &connection->pipe, false);
	connection->pipe.data = connection;
	uv_accept((uv_stream_t *)&rpc->listener, stream_of(connection));

	struct ucred peer = {.uid = (uid_t)-1};
	getsockopt(descriptor_of(connection), SOL_SOCKET, SO_PEERCRED, &peer,
		   &(socklen_t){sizeof(peer)});
	connection->pid = peer.pid;
	connection->watch = peer_watch_create(rpc->engine->loop, descriptor_of(connection),
					      peer.pid, on_abandoned, connection);
	*user = peer.uid;
	return connection;
}

bool connection_has_hung_up(struct connection *connection) {
	return poll(&(struct pollfd){.fd = descriptor_of(connection)}, 1, 0) > 0;
}

static bool await_input(struct connection *connection, struct fault *fault) {
	connection->has_input = false;
	connection->read_ahead = buffered(connection) - connection->walk.size + READ_AHEAD;
	if (buffered(connection) == 0 && connection->input) {
		connection->input_start = connection->input_end = 0;
		if (connection->input->capacity > 2 * READ_AHEAD || connection->input->users > 1) {
			blob_release(connection->input);
			connection->input = NULL;
		}
	}
	if (connection->rpc->input_bytes > INPUT_TOTAL_MAX && buffered(connection) > READ_AHEAD) {
		return fault_set(fault, FAULT_LIMIT,
				 "all connections together may have 256 MiB of unfinished input");
	}
	connection_start_reading(connection);
	return true;
}

bool connection_next_message(struct connection *connection, struct span *message,
			     struct fault *fault) {
	*message = (struct span){connection->input->bytes + connection->input_start,
				 buffered(connection)};
	enum walk_result result = wire_walk(&connection->walk, *message, fault);
	if (result != WALK_WHOLE) {
		message->size = 0;
		return result == WALK_UNFINISHED && await_input(connection, fault);
	}
	message->size = connection->walk.size;
	connection->walk.size = connection->walk.values = 0;
	connection->read_ahead = READ_AHEAD;
	connection->input_start += message->size;
	connection->rpc->input_bytes -= message->size;
	return true;
}

void connection_end_input(struct connection *connection) {
	stop_reading(connection);
	connection->rpc->input_bytes -= buffered(connection);
}

static void on_written(uv_write_t *request, int status) {
	struct connection *connection = CONTAINER_OF(request, struct connection, write);
	msgpack_sbuffer_destroy(&connection->writing);
	connection->writing = (msgpack_sbuffer){0};
	connection->is_deaf |= status < 0;
}

// As uv_try_write(), which cannot send plain descriptors. If they are refused the bytes go alone.
static int try_write(struct connection *connection, uv_buf_t bytes) {
	size_t size = connection->descriptor_count * sizeof(int);
	connection->descriptor_count = 0;
	if (size) {
		alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(connection->descriptors))] =
			{0};
		struct msghdr message = {.msg_iov = &(struct iovec){bytes.base, bytes.len},
					 .msg_iovlen = 1,
					 .msg_control = control,
					 .msg_controllen = CMSG_SPACE(size)};
		struct cmsghdr *header = (struct cmsghdr *)(void *)control;
		*header = (struct cmsghdr){CMSG_LEN(size), SOL_SOCKET, SCM_RIGHTS};
		memcpy(CMSG_DATA(header), connection->descriptors, size);
		ssize_t sent =
			sendmsg(descriptor_of(connection), &message, MSG_NOSIGNAL | MSG_DONTWAIT);
		if (sent > 0) {
			return (int)sent;
		}
	}
	return uv_try_write(stream_of(connection), &bytes, 1);
}

void connection_write(struct connection *connection) {
	msgpack_sbuffer *output = &connection->output.buffer;
	if (connection->is_deaf) {
		pack_clear(&connection->output);
	}
	if (output->size == 0 || connection->writing.data) {
		return;
	}
	uv_buf_t rest = uv_buf_init(output->data, (unsigned)output->size);
	int written = try_write(connection, rest);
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

void connection_destroy(struct connection *connection) {
	list_remove(&connection->link);
	peer_watch_destroy(connection->watch);
	uv_close((uv_handle_t *)&connection->pipe, on_closed);
}
