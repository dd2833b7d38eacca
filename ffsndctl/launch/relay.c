#include "ffsndctl/launch/relay.h"

#include <errno.h>
#include <fcntl.h>
#include <ffsnd.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include "common/wine.h"
#include "ffsndctl/support/terminal.h"
#include "ffsndctl/support/text.h"

#define PAIRS_MAX 64
#define FLOW_BYTES 65536
#define START_TIMEOUT_MS 2000
#define IN_FOLDER(name) ("." name)

// Bytes that were read from one side and are not yet written to the other.
struct flow {
	size_t start, end;
	char bytes[FLOW_BYTES];
};

enum {
	TO_DAEMON,
	FROM_DAEMON,
	SOCKET,
	PAIR_FILES
};

struct pair {
	int files[PAIR_FILES]; // without a daemon, only TO_DAEMON is open
	struct flow commands, answers;
};

struct relay {
	char folder[sizeof("/tmp/ffsnd-wine-XXXXXX")];
	int folder_file, stop;
	struct sockaddr_un address;
	pthread_t thread;
	struct pair *offered, *pairs[PAIRS_MAX];
	size_t count;
	struct ffsnd *starter; // keeps a daemon that it started alive until a program has joined
	bool was_used, has_complained;
};

static void close_file(int *file) {
	if (*file >= 0) {
		close(*file);
	}
	*file = -1;
}

static void pair_destroy(struct pair *pair) {
	for (int i = 0; pair && i < PAIR_FILES; i++) {
		close_file(&pair->files[i]);
	}
	free(pair);
}

static int make_fifo(const struct relay *relay, const char *name, int access) {
	unlinkat(relay->folder_file, name, 0);
	return mkfifoat(relay->folder_file, name, S_IRUSR | S_IWUSR) == 0
		       ? openat(relay->folder_file, name, access | O_NONBLOCK | O_CLOEXEC)
		       : -1;
}

// If it fails, the claim stays, and nothing more connects.
static bool offer(struct relay *relay) {
	struct pair *pair = must(calloc(1, sizeof(*pair)));
	pair->files[TO_DAEMON] = make_fifo(relay, IN_FOLDER(RELAY_TO_DAEMON), O_RDONLY);
	// Opening it only to write would fail, for want of a reader.
	pair->files[FROM_DAEMON] = make_fifo(relay, IN_FOLDER(RELAY_FROM_DAEMON), O_RDWR);
	pair->files[SOCKET] = -1;
	if (pair->files[TO_DAEMON] < 0 || pair->files[FROM_DAEMON] < 0) {
		pair_destroy(pair);
		return false;
	}
	relay->offered = pair;
	unlinkat(relay->folder_file, IN_FOLDER(RELAY_CLAIM), AT_REMOVEDIR);
	return true;
}

static int open_socket(const struct relay *relay) {
	int file = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
	if (file >= 0 &&
	    connect(file, (const struct sockaddr *)&relay->address, sizeof(relay->address)) < 0) {
		close_file(&file);
	}
	return file;
}

// The library knows when to start one, and when to stop trying.
static void start_daemon(struct relay *relay) {
	struct ffsnd_connect_options options = {sizeof(options), relay->address.sun_path,
						.timeout_ms = START_TIMEOUT_MS, .autostart = true};
	relay->starter = relay->starter ? relay->starter : ffsnd_connect("launch", &options);
	if (relay->starter && ffsnd_update(relay->starter) < 0 && !relay->has_complained) {
		terminal_line(stderr, "ffsndctl: warning: %s", ffsnd_error_message(relay->starter));
		relay->has_complained = true;
	}
}

static void take_offered(struct relay *relay) {
	struct pair *pair = relay->pairs[relay->count++] = relay->offered;
	relay->offered = NULL;
	offer(relay);
	if ((pair->files[SOCKET] = open_socket(relay)) < 0) {
		start_daemon(relay);
		pair->files[SOCKET] = open_socket(relay);
	}
	if (pair->files[SOCKET] < 0) {
		close_file(&pair->files[FROM_DAEMON]);
	}
}

// Moves what can be moved at once. With nowhere to write, it discards. False if nothing moved.
static bool pump(struct flow *flow, int from, int to) {
	if (flow->start == flow->end) {
		ssize_t size = read(from, flow->bytes, sizeof(flow->bytes));
		flow->start = 0;
		flow->end = size > 0 ? (size_t)size : 0;
	}
	size_t left = flow->end - flow->start;
	ssize_t size = to < 0 || !left ? (ssize_t)left : write(to, flow->bytes + flow->start, left);
	flow->start += size > 0 ? (size_t)size : 0;
	return size > 0;
}

static void watch(const struct pair *pair, struct pollfd *watched) {
	bool has_commands = pair->commands.start < pair->commands.end;
	bool has_answers = pair->answers.start < pair->answers.end;
	const int events[] = {
		[TO_DAEMON] = has_commands ? 0 : POLLIN,
		[FROM_DAEMON] = has_answers ? POLLOUT : 0,
		[SOCKET] = POLLRDHUP | (has_commands ? POLLOUT : 0) | (has_answers ? 0 : POLLIN),
	};
	for (int i = 0; i < PAIR_FILES; i++) {
		watched[i] = (struct pollfd){pair->files[i], (short)events[i]};
	}
}

// False when the program has gone. Until then its commands are read even with no daemon, because
// Wine opens a FIFO for reading too, so that a write blocks where it should fail.
static bool serve_pair(struct pair *pair, const struct pollfd *watched) {
	int *files = pair->files;
	bool program_is_gone = watched[TO_DAEMON].revents & (POLLHUP | POLLERR);
	bool daemon_is_gone = watched[SOCKET].revents & (POLLRDHUP | POLLHUP | POLLERR);
	if (watched[FROM_DAEMON].revents || watched[SOCKET].revents) {
		while (pump(&pair->answers, files[SOCKET], files[FROM_DAEMON]) && daemon_is_gone) {
		}
	}
	if (daemon_is_gone) {
		close_file(&files[SOCKET]);
		close_file(&files[FROM_DAEMON]);
	}
	if (watched[TO_DAEMON].revents || daemon_is_gone || (watched[SOCKET].revents & POLLOUT)) {
		while (pump(&pair->commands, files[TO_DAEMON], files[SOCKET]) && program_is_gone) {
		}
	}
	return !program_is_gone;
}

// False when it is told to stop.
static bool serve_once(struct relay *relay) {
	enum {
		STOP,
		OFFERED,
		FIRST_PAIR
	};
	bool has_room = relay->offered && relay->count < PAIRS_MAX;
	struct pollfd watched[FIRST_PAIR + PAIRS_MAX * PAIR_FILES];
	watched[STOP] = (struct pollfd){relay->stop, POLLIN};
	watched[OFFERED] =
		(struct pollfd){has_room ? relay->offered->files[TO_DAEMON] : -1, POLLIN};
	for (size_t i = 0; i < relay->count; i++) {
		watch(relay->pairs[i], &watched[FIRST_PAIR + i * PAIR_FILES]);
	}
	poll(watched, FIRST_PAIR + relay->count * PAIR_FILES, -1);
	for (size_t i = relay->count; i-- > 0;) {
		const struct pollfd *its = &watched[FIRST_PAIR + i * PAIR_FILES];
		if (!serve_pair(relay->pairs[i], its)) {
			pair_destroy(relay->pairs[i]);
			relay->pairs[i] = relay->pairs[--relay->count];
		}
		if (its[SOCKET].revents == POLLIN) {
			relay->was_used = true;
			ffsnd_disconnect(relay->starter);
			relay->starter = NULL;
		}
	}
	if (has_room && watched[OFFERED].revents) {
		take_offered(relay);
	}
	return !watched[STOP].revents;
}

static void *serve(void *relay) {
	while (serve_once(relay)) {
	}
	return NULL;
}

// Signals are for the thread that passes them on, and SIGPIPE is for nobody.
static bool start_thread(struct relay *relay) {
	sigset_t all, usual;
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &usual);
	errno = pthread_create(&relay->thread, NULL, serve, relay);
	pthread_sigmask(SIG_SETMASK, &usual, NULL);
	return !errno;
}

static void destroy(struct relay *relay) {
	ffsnd_disconnect(relay->starter);
	pair_destroy(relay->offered);
	while (relay->count) {
		pair_destroy(relay->pairs[--relay->count]);
	}
	if (relay->folder_file >= 0) {
		unlinkat(relay->folder_file, IN_FOLDER(RELAY_TO_DAEMON), 0);
		unlinkat(relay->folder_file, IN_FOLDER(RELAY_FROM_DAEMON), 0);
		unlinkat(relay->folder_file, IN_FOLDER(RELAY_CLAIM), AT_REMOVEDIR);
		rmdir(relay->folder);
	}
	close_file(&relay->folder_file);
	close_file(&relay->stop);
	free(relay);
}

struct relay *relay_start(const char *socket_path, struct fault *fault) {
	struct relay *relay = must(malloc(sizeof(*relay)));
	*relay = (struct relay){"/tmp/ffsnd-wine-XXXXXX", -1, -1, {AF_UNIX}};
	size_t room = sizeof(relay->address.sun_path);
	if ((size_t)snprintf(relay->address.sun_path, room, "%s", socket_path) >= room) {
		fault_from_errno(fault, ENAMETOOLONG, socket_path);
	} else if (!mkdtemp(relay->folder) ||
		   (relay->folder_file = open(relay->folder, O_PATH | O_CLOEXEC)) < 0 ||
		   (relay->stop = eventfd(0, EFD_CLOEXEC)) < 0 || !offer(relay) ||
		   // Before the thread, which reads the environment to start a daemon.
		   setenv(RELAY_VARIABLE, relay->folder, true) < 0 || !start_thread(relay)) {
		fault_from_errno(fault, errno, relay->folder);
	} else {
		return relay;
	}
	destroy(relay);
	return NULL;
}

bool relay_stop(struct relay *relay) {
	eventfd_write(relay->stop, 1);
	pthread_join(relay->thread, NULL);
	bool was_used = relay->was_used;
	destroy(relay);
	return was_used;
}
