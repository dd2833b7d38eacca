// The handle's life: connecting, losing the daemon, and connecting again.
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "client-lib/base/value.h"
#include "client-lib/src/handle.h"

#define DEFAULT_TIMEOUT_MS 10000
#define BACKOFF_MIN_NS (10 * NS_PER_MS)
#define BACKOFF_MAX_NS (200 * NS_PER_MS)
#define START_POLL_NS NS_PER_MS
#define AT_ONCE 1
// Keeps a step short, however fast the daemon talks.
#define READS_MAX 64
#define INPUT_BYTES_MAX ((size_t)128 << 20)
#define UPLOAD_SLICE_BYTES (64 << 10)

int failure_set(struct failure *failure, int error, const char *format, ...) {
	va_list arguments;
	va_start(arguments, format);
	vsnprintf(failure->message, sizeof(failure->message), format, arguments);
	va_end(arguments);
	return failure->error = error;
}

int fail_offline(struct ffsnd *ffsnd) {
	return failure_set(&ffsnd->failure, FFSND_ERROR_OFFLINE, "%s", ffsnd->absence.message);
}

int fail_no_memory(struct ffsnd *ffsnd) {
	return failure_set(&ffsnd->failure, FFSND_ERROR_NO_MEMORY, "out of memory");
}

const char *ffsnd_error_message(const struct ffsnd *ffsnd) {
	return ffsnd ? ffsnd->failure.message : "the handle is NULL";
}

int64_t deadline_after(int timeout_ms) {
	return timeout_ms < 0 ? NEVER : now_ns() + timeout_ms * NS_PER_MS;
}

void connection_close(struct ffsnd *ffsnd, int errno_value) {
	bool was_open = ffsnd->link == LINK_OPEN;
	if (errno_value) {
		char text[128];
		failure_set(&ffsnd->absence, FFSND_ERROR_OFFLINE, "%s ffsndd at %s: %s",
			    was_open ? "lost" : "cannot reach", ffsnd->socket_path,
			    strerror_r(errno_value, text, sizeof(text)));
	}
	// A daemon that hangs up before it answers was exiting after its last client.
	ffsnd->awaits_start =
		ffsnd->autostart.on && ffsnd->link == LINK_GREETING && errno_value == ECONNRESET;
	ffsnd->link = LINK_CLOSED;
	if (was_open) {
		events_add_disconnected(&ffsnd->events, ffsnd->absence.message);
		sharing_end(ffsnd);
		answers_abandon(ffsnd);
		restore_state_go_offline(&ffsnd->restore, ffsnd->once);
		ffsnd->backoff_ns = BACKOFF_MIN_NS;
		autostart_note_lost(&ffsnd->autostart);
	}
	transport_close(&ffsnd->transport);
	ffsnd->bulk_end = 0;
	memset(ffsnd->streams, 0, sizeof(ffsnd->streams));
	ffsnd->retry_ns = ffsnd->once ? NEVER : now_ns() + ffsnd->backoff_ns;
	ffsnd->backoff_ns =
		2 * ffsnd->backoff_ns < BACKOFF_MAX_NS ? 2 * ffsnd->backoff_ns : BACKOFF_MAX_NS;
}

static void start_daemon(struct ffsnd *ffsnd) {
	ffsnd->awaits_start = autostart_try(&ffsnd->autostart, ffsnd->socket_path);
	if (ffsnd->awaits_start) {
		ffsnd->retry_ns = now_ns() + START_POLL_NS;
	} else if (*ffsnd->autostart.complaint) {
		failure_set(&ffsnd->absence, FFSND_ERROR_OFFLINE, "cannot start ffsndd: %s",
			    ffsnd->autostart.complaint);
	}
}

bool connection_greet(struct ffsnd *ffsnd, bool offers_sharing) {
	struct buffer bytes = {0};
	struct container params = map_begin(&bytes);
	for (struct cursor cursor = cursor_open(buffer_value(&ffsnd->greeting)); cursor.left;) {
		pack_value(container_add(&params), cursor_next(&cursor));
		pack_value(&bytes, cursor_next(&cursor));
	}
	if ((ffsnd->offers_sharing = offers_sharing)) {
		pack_int(map_add(&params, "share"), SHARED_VERSION);
	}
	bool is_queued = !bytes.failed &&
			 transport_queue(&ffsnd->transport, 1, "hello", buffer_value(&bytes));
	buffer_free(&bytes);
	return is_queued;
}

static void greet(struct ffsnd *ffsnd) {
	int error = transport_open(&ffsnd->transport, ffsnd->socket_path);
	if (!error && !connection_greet(ffsnd, true)) {
		error = ENOMEM;
	}
	if (error) {
		connection_close(ffsnd, error);
		if (error == ENOENT || error == ECONNREFUSED) {
			start_daemon(ffsnd);
		}
		return;
	}
	ffsnd->link = LINK_GREETING;
	ffsnd->drained_ns = now_ns();
	failure_set(&ffsnd->absence, FFSND_ERROR_OFFLINE, "ffsndd at %s has not answered",
		    ffsnd->socket_path);
}

static void take_messages(struct ffsnd *ffsnd) {
	struct buffer *input = &ffsnd->transport.input;
	for (size_t size; (size = value_measure(input->data, input->size));) {
		if (!answers_receive(ffsnd, (struct ffsnd_value){input->data, size})) {
			return;
		}
		buffer_take(input, size);
	}
	if (input->size > INPUT_BYTES_MAX) {
		connection_close(ffsnd, EMSGSIZE);
	}
}

int connection_write(struct ffsnd *ffsnd) {
	moves_flush(ffsnd);
	ffsnd->transport.send_limit = journal_send_limit(&ffsnd->journal);
	return transport_write(&ffsnd->transport);
}

// The commands have gone first.
static int upload(struct ffsnd *ffsnd) {
	int error = 0;
	int64_t deadline_ns = ffsnd->uploads.bytes ? now_ns() + STEP_NS : 0;
	while (!error && uploads_continue(&ffsnd->uploads, &ffsnd->transport, UPLOAD_SLICE_BYTES)) {
		bool is_last = !ffsnd->uploads.bytes || now_ns() >= deadline_ns;
		error = connection_write(ffsnd);
		if (is_last) {
			break;
		}
	}
	return error;
}

static void exchange(struct ffsnd *ffsnd) {
	// After a failed write there may still be answers to read, or the reason for a refusal.
	int error = connection_write(ffsnd);
	error = error ? error : upload(ffsnd);
	uint64_t queued = transport_end(&ffsnd->transport);
	for (int i = 0; i < READS_MAX && ffsnd->link != LINK_CLOSED; i++) {
		long size = transport_read(&ffsnd->transport);
		if (size <= 0) {
			error = error ? error : (int)-size;
			ffsnd->drained_ns = size ? ffsnd->drained_ns : now_ns();
			break;
		}
		take_messages(ffsnd);
	}
	answers_settle(ffsnd);
	// What was read may have led to calls of the library's own.
	if (!error && ffsnd->link != LINK_CLOSED &&
	    (transport_end(&ffsnd->transport) > queued || !ffsnd->transport.wants_room)) {
		error = connection_write(ffsnd);
	}
	if (error && ffsnd->link != LINK_CLOSED) {
		connection_close(ffsnd, error);
	}
}

bool connection_wait(struct ffsnd *ffsnd, int64_t deadline_ns) {
	int64_t due_ns = uploads_due_ns(&ffsnd->uploads);
	return due_ns < deadline_ns
		       ? transport_wait(&ffsnd->transport, due_ns) || now_ns() < deadline_ns
		       : transport_wait(&ffsnd->transport, deadline_ns);
}

void connection_set_alarm(struct ffsnd *ffsnd) {
	int64_t retry_ns =
		ffsnd->link == LINK_CLOSED ? ffsnd->retry_ns : uploads_due_ns(&ffsnd->uploads);
	transport_set_alarm(&ffsnd->transport,
			    ffsnd->events.queued.size || ffsnd->is_unsettled ? AT_ONCE : retry_ns);
}

void connection_step(struct ffsnd *ffsnd) {
	autostart_reap(&ffsnd->autostart);
	if (ffsnd->link != LINK_OPEN) {
		answers_settle(ffsnd);
	}
	if (ffsnd->link == LINK_CLOSED && now_ns() >= ffsnd->retry_ns) {
		greet(ffsnd);
	}
	if (ffsnd->link != LINK_CLOSED) {
		exchange(ffsnd);
	}
	connection_set_alarm(ffsnd);
}

// False for want of memory.
static bool find_socket(struct ffsnd *ffsnd, const char *path) {
	const char *folder = getenv("XDG_RUNTIME_DIR"), *name = "ffsnd.sock";
	path = path ? path : getenv("FFSND_SOCKET");
	char *current = NULL;
	if (path && *path) {
		// The game may change directory before it next has to connect.
		folder = current = *path == '/' ? NULL : getcwd(NULL, 0);
		name = path;
	} else if (!folder || !*folder) {
		failure_set(&ffsnd->absence, FFSND_ERROR_OFFLINE,
			    "cannot find ffsndd: neither FFSND_SOCKET nor XDG_RUNTIME_DIR is set");
		ffsnd->retry_ns = NEVER;
		return true;
	}
	if (asprintf(&ffsnd->socket_path, "%s%s%s", folder ? folder : "", folder ? "/" : "", name) <
	    0) {
		ffsnd->socket_path = NULL;
	}
	free(current);
	return ffsnd->socket_path;
}

static void write_greeting(struct ffsnd *ffsnd, const char *name,
			   const struct ffsnd_connect_options *options) {
	const char *join = options->join;
	struct container params = map_begin(&ffsnd->greeting);
	if (join && *join && !join[strspn(join, "0123456789")]) {
		pack_int(map_add(&params, "join"), strtoll(join, NULL, 10));
	} else if (join) {
		pack_text(map_add(&params, "join"), join);
	} else if (name && *name) {
		pack_text(map_add(&params, "name"), name);
	}
	if (options->is_private) {
		pack_bool(map_add(&params, "private"), true);
	}
	if (options->voices) {
		pack_int(map_add(&params, "voices"), options->voices);
	}
	if (options->layout && *options->layout) {
		pack_text(map_add(&params, "layout"), options->layout);
	}
	// Handles that share a client share its voice ids, so each counts from a place of its own.
	if (join) {
		ffsnd->voices_started = (uint32_t)now_ns() * UINT32_C(2654435761);
	}
}

static int handle_init(struct ffsnd *ffsnd, const char *name,
		       const struct ffsnd_connect_options *options) {
	ffsnd->once = options->once;
	ffsnd->forgets_sets = options->forget_sets;
	ffsnd->autostart.on = options->autostart;
	ffsnd->timeout_ms = options->timeout_ms ? options->timeout_ms : DEFAULT_TIMEOUT_MS;
	ffsnd->backoff_ns = BACKOFF_MIN_NS;
	ffsnd_set_event_handler(ffsnd, options->on_event, options->user);
	restore_state_init(&ffsnd->restore, &ffsnd->events);
	ffsnd->events.on_ending = sharing_take_ending;
	write_greeting(ffsnd, name, options);
	int error = transport_init(&ffsnd->transport);
	bool has_memory = plays_init(&ffsnd->plays) && !error && !ffsnd->greeting.failed &&
			  find_socket(ffsnd, options->socket) && journal_init(&ffsnd->journal) &&
			  buffer_reserve(&ffsnd->params, RESERVED_PARAMS_BYTES) &&
			  buffer_reserve(&ffsnd->batch.bytes, RESERVED_PARAMS_BYTES);
	return error || has_memory ? error : ENOMEM;
}

// False if there is nothing more to wait for.
static bool await_daemon(struct ffsnd *ffsnd, int64_t deadline_ns) {
	if (ffsnd->link != LINK_CLOSED) {
		return ffsnd->link == LINK_GREETING &&
		       transport_wait(&ffsnd->transport, deadline_ns);
	}
	if (!ffsnd->awaits_start) {
		return false;
	}
	transport_wait(&ffsnd->transport, now_ns() + START_POLL_NS / 2);
	ffsnd->retry_ns = 0;
	return now_ns() < deadline_ns;
}

struct ffsnd *ffsnd_connect(const char *name, const struct ffsnd_connect_options *options) {
	struct ffsnd_connect_options whole;
	if (!options_copy(&whole, options, sizeof(whole), FIRST_SIZE(options))) {
		errno = EINVAL;
		return NULL;
	}
	struct ffsnd *ffsnd = calloc(1, sizeof(*ffsnd));
	if (!ffsnd) {
		return NULL;
	}
	int error = handle_init(ffsnd, name, &whole);
	if (error) {
		ffsnd_disconnect(ffsnd);
		errno = error;
		return NULL;
	}

	int64_t deadline_ns = deadline_after(ffsnd->timeout_ms);
	ffsnd->connecting = true;
	do {
		connection_step(ffsnd);
	} while (await_daemon(ffsnd, deadline_ns));
	ffsnd->connecting = false;
	if (ffsnd->link != LINK_OPEN && ffsnd->once &&
	    (ffsnd->link == LINK_GREETING || ffsnd->awaits_start)) {
		connection_close(ffsnd, ETIMEDOUT);
	}
	if (ffsnd->link != LINK_OPEN) {
		ffsnd->failure = ffsnd->absence;
	}
	return ffsnd;
}

void ffsnd_disconnect(struct ffsnd *ffsnd) {
	if (!ffsnd) {
		return;
	}
	if (ffsnd->link == LINK_OPEN) {
		connection_write(ffsnd);
	}
	starter_cancel(&ffsnd->autostart.starter);
	sharing_end(ffsnd);
	plays_finish(&ffsnd->plays);
	transport_finish(&ffsnd->transport);
	journal_finish(&ffsnd->journal);
	restore_state_finish(&ffsnd->restore);
	events_finish(&ffsnd->events);
	buffer_free(&ffsnd->greeting);
	buffer_free(&ffsnd->hello);
	buffer_free(&ffsnd->result);
	buffer_free(&ffsnd->result_text);
	buffer_free(&ffsnd->result_warning);
	buffer_free(&ffsnd->layout);
	buffer_free(&ffsnd->params);
	buffer_free(&ffsnd->batch.bytes);
	free(ffsnd->socket_path);
	free(ffsnd);
}

int ffsnd_flush(struct ffsnd *ffsnd) {
	if (!ffsnd) {
		return FFSND_ERROR_BAD_ARGUMENT;
	}
	connection_step(ffsnd);
	return ffsnd->link == LINK_OPEN ? FFSND_OK : fail_offline(ffsnd);
}

int ffsnd_update(struct ffsnd *ffsnd) {
	if (ffsnd && ffsnd->events.busy) {
		return failure_set(&ffsnd->failure, FFSND_ERROR_BAD_ARGUMENT,
				   "ffsnd_update() was called from the event handler");
	}
	int status = ffsnd_flush(ffsnd);
	for (bool delivers = ffsnd; delivers && ffsnd->events.queued.size;) {
		bool was_online = status == FFSND_OK;
		events_deliver(&ffsnd->events);
		status = ffsnd_flush(ffsnd); // what the handler asked for
		// A program may end on this error, so the last events cannot be left queued.
		delivers = was_online && status != FFSND_OK;
	}
	return status;
}

int ffsnd_fd(const struct ffsnd *ffsnd) {
	return ffsnd ? ffsnd->transport.epoll : FFSND_ERROR_BAD_ARGUMENT;
}

void ffsnd_set_event_handler(struct ffsnd *ffsnd, ffsnd_event_handler *on_event, void *user) {
	if (ffsnd) {
		ffsnd->events.handler = on_event;
		ffsnd->events.user = user;
	}
}

void ffsnd_set_timeout(struct ffsnd *ffsnd, int timeout_ms) {
	if (ffsnd) {
		ffsnd->timeout_ms = timeout_ms;
	}
}
