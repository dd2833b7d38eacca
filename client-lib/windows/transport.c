// base/transport.h under Wine, over the FIFOs of common/wine.h. Windows cannot poll them, so each
// has a thread that blocks on it. Waits use condition variables, since every use of a Windows
// event is a round trip to Wine's server.
#include "client-lib/base/transport.h"

#include <errno.h>
#include <stdlib.h>

#include "client-lib/windows/extras.h"
#include "client-lib/windows/unix_path.h"
#include "common/wine.h"

#define READ_BYTES 16384
#define OUTGOING_BYTES_MAX (256 << 10)

// One connection. Its threads may outlive the transport's use of it.
struct fifos {
	HANDLE to_daemon, from_daemon;
	struct buffer incoming, outgoing;
	CONDITION_VARIABLE has_outgoing;
	bool has_ended;
	unsigned users;
};

// The lock guards these and every struct fifos. Unlike the lighter kinds, it cannot hang a process
// that is exiting, whose other threads were ended wherever they stood.
static CRITICAL_SECTION lock;
static CONDITION_VARIABLE changed;
static bool has_work;
static int64_t alarm_ns = NEVER;

static void announce_work(void) {
	has_work = true;
	WakeAllConditionVariable(&changed);
}

// False once past the deadline.
static bool sleep_until(int64_t deadline_ns) {
	int64_t left_ns = deadline_ns - now_ns(), left_ms = (left_ns - 1) / NS_PER_MS + 1;
	if (left_ns > 0) {
		SleepConditionVariableCS(&changed, &lock, (DWORD)MIN(left_ms, INFINITE));
	}
	return left_ns > 0;
}

void windows_wait(int64_t deadline_ns) {
	EnterCriticalSection(&lock);
	while (!has_work && sleep_until(MIN(deadline_ns, alarm_ns))) {
	}
	has_work = false;
	LeaveCriticalSection(&lock);
}

void windows_wake(void) {
	EnterCriticalSection(&lock);
	announce_work();
	LeaveCriticalSection(&lock);
}

// Whichever user leaves first ends the connection. The relay then closes its side, which is what
// ends the reading thread.
static void leave(struct fifos *fifos) {
	EnterCriticalSection(&lock);
	fifos->has_ended = true;
	WakeConditionVariable(&fifos->has_outgoing);
	announce_work();
	bool is_last = !--fifos->users;
	LeaveCriticalSection(&lock);
	if (is_last) {
		buffer_free(&fifos->incoming);
		buffer_free(&fifos->outgoing);
		free(fifos);
	}
}

static DWORD WINAPI read_all(void *user) {
	struct fifos *fifos = user;
	char bytes[READ_BYTES];
	DWORD size;
	for (bool goes_on = true;
	     goes_on && ReadFile(fifos->from_daemon, bytes, sizeof(bytes), &size, NULL) && size;) {
		EnterCriticalSection(&lock);
		buffer_append(&fifos->incoming, bytes, size);
		goes_on = !fifos->incoming.failed && !fifos->has_ended;
		LeaveCriticalSection(&lock);
		windows_wake();
	}
	CloseHandle(fifos->from_daemon);
	leave(fifos);
	return 0;
}

// Trades an empty buffer for what there is to write. False at the end.
static bool take_outgoing(struct fifos *fifos, struct buffer *taken) {
	EnterCriticalSection(&lock);
	while (!fifos->outgoing.size && !fifos->has_ended) {
		SleepConditionVariableCS(&fifos->has_outgoing, &lock, INFINITE);
	}
	struct buffer empty = *taken;
	*taken = fifos->outgoing;
	fifos->outgoing = empty;
	if (taken->size == OUTGOING_BYTES_MAX) {
		announce_work();
	}
	LeaveCriticalSection(&lock);
	return taken->size;
}

static DWORD WINAPI write_all(void *user) {
	struct fifos *fifos = user;
	struct buffer taken = {0};
	DWORD size;
	while (take_outgoing(fifos, &taken) &&
	       WriteFile(fifos->to_daemon, taken.data, taken.size, &size, NULL) &&
	       size == taken.size) {
		buffer_clear(&taken);
	}
	buffer_free(&taken);
	CloseHandle(fifos->to_daemon);
	leave(fifos);
	return 0;
}

// The thread owns the file.
static void start_thread(struct fifos *fifos, LPTHREAD_START_ROUTINE function, HANDLE file) {
	HANDLE thread = CreateThread(NULL, 0, function, fifos, 0, NULL);
	CloseHandle(thread ? thread : file);
	if (!thread) {
		leave(fifos);
	}
}

int transport_init(struct transport *transport) {
	InitializeCriticalSection(&lock);
	*transport = (struct transport){.epoll = -1, .send_limit = UINT64_MAX};
	return buffer_reserve(&transport->output, 2 * UNSENT_BYTES_MAX) ? 0 : ENOMEM;
}

int transport_open(struct transport *transport, const char *path) {
	if (!CreateDirectoryA(unix_path(path, RELAY_CLAIM).text, NULL)) {
		return GetLastError() == ERROR_ALREADY_EXISTS ? EAGAIN : ENOENT;
	}
	HANDLE from = unix_path_open(unix_path(path, RELAY_FROM_DAEMON), GENERIC_READ);
	struct fifos *fifos = from != INVALID_HANDLE_VALUE ? malloc(sizeof(*fifos)) : NULL;
	HANDLE to = fifos ? unix_path_open(unix_path(path, RELAY_TO_DAEMON), GENERIC_WRITE)
			  : INVALID_HANDLE_VALUE;
	if (to == INVALID_HANDLE_VALUE) {
		free(fifos);
		CloseHandle(from);
		RemoveDirectoryA(unix_path(path, RELAY_CLAIM).text);
		return EIO;
	}
	*fifos = (struct fifos){to, from, .users = 3};
	transport->fifos = fifos;
	start_thread(fifos, read_all, from);
	start_thread(fifos, write_all, to); // NOLINT(clang-analyzer-unix.Malloc): it has users left
	return 0;
}

int transport_write(struct transport *transport) {
	struct fifos *fifos = transport->fifos;
	EnterCriticalSection(&lock);
	size_t size = MIN(transport_sendable(transport), OUTGOING_BYTES_MAX - fifos->outgoing.size);
	buffer_append(&fifos->outgoing, transport->output.data, size);
	int error = fifos->outgoing.failed ? ENOMEM : fifos->has_ended ? ECONNRESET : 0;
	LeaveCriticalSection(&lock);
	if (size) {
		WakeConditionVariable(&fifos->has_outgoing);
		transport->sent += size;
		buffer_take(&transport->output, size);
	}
	transport->wants_room = transport_sendable(transport);
	return error;
}

bool transport_has_room(const struct transport *transport) {
	EnterCriticalSection(&lock);
	bool has_room = !transport->fifos->outgoing.size;
	LeaveCriticalSection(&lock);
	return has_room;
}

long transport_read(struct transport *transport) {
	struct fifos *fifos = transport->fifos;
	EnterCriticalSection(&lock);
	long size = (long)fifos->incoming.size;
	buffer_append(&transport->input, fifos->incoming.data, size);
	if (transport->input.failed || fifos->incoming.failed) {
		size = -ENOMEM;
	} else if (!size && fifos->has_ended) {
		size = -ECONNRESET;
	}
	buffer_clear(&fifos->incoming);
	LeaveCriticalSection(&lock);
	return size;
}

int transport_take_descriptor(struct transport *transport) {
	(void)transport;
	return -1;
}

bool transport_wait(struct transport *transport, int64_t deadline_ns) {
	const struct fifos *fifos = transport->fifos;
	bool is_in_time = now_ns() < deadline_ns;
	EnterCriticalSection(&lock);
	if (!fifos || !(fifos->incoming.size || fifos->has_ended ||
			(transport_sendable(transport) && !fifos->outgoing.size))) {
		sleep_until(deadline_ns);
	}
	LeaveCriticalSection(&lock);
	return is_in_time;
}

void transport_set_alarm(struct transport *transport, int64_t time_ns) {
	(void)transport;
	EnterCriticalSection(&lock);
	if (time_ns < alarm_ns) {
		WakeAllConditionVariable(&changed);
	}
	alarm_ns = time_ns;
	LeaveCriticalSection(&lock);
}

void transport_close(struct transport *transport) {
	if (transport->fifos) {
		leave(transport->fifos);
	}
	transport->fifos = NULL;
	transport_reset(transport);
}

void transport_finish(struct transport *transport) {
	transport_close(transport);
	buffer_free(&transport->input);
	buffer_free(&transport->output);
}
