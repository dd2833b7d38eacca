#include "process/endpoint.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <systemd/sd-daemon.h>
#include <unistd.h>

#define LOCK_TRIES 1000
#define LOCK_PAUSE_US 1000

static bool take_from_systemd(struct endpoint *endpoint, int count, struct fault *fault) {
	if (count < 0) {
		return fault_from_errno(fault, -count, "the socket from systemd");
	}
	if (count > 1 || sd_is_socket_unix(SD_LISTEN_FDS_START, SOCK_STREAM, true, NULL, 0) <= 0) {
		return fault_set(fault, FAULT_BAD_ARGUMENT,
				 "ffsnd.socket must have one ListenStream, a path, and Accept=no");
	}
	endpoint->socket = SD_LISTEN_FDS_START;
	return true;
}

static const char *from_environment(const char *name) {
	const char *value = getenv(name);
	return value && *value ? value : NULL;
}

static bool choose_address(struct sockaddr_un *address, const char *path, struct fault *fault) {
	const char *name = "";
	path = path ? path : from_environment("FFSND_SOCKET");
	if (!path) {
		path = from_environment("XDG_RUNTIME_DIR");
		name = "/ffsnd.sock";
	}
	if (!path) {
		return fault_set(fault, FAULT_BAD_ARGUMENT,
				 "XDG_RUNTIME_DIR is not set: name a socket with --socket or "
				 "FFSND_SOCKET");
	}
	address->sun_family = AF_UNIX;
	size_t room = sizeof(address->sun_path);
	if ((size_t)snprintf(address->sun_path, room, "%s%s", path, name) >= room) {
		fault_set(fault, FAULT_LIMIT, "too long: a socket's path may have %zu bytes",
			  room - 1);
		return fault_prefix(fault, "%s%s", path, name);
	}
	return true;
}

static int new_socket(void) {
	return socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
}

// Gives 0 or an errno. It is EAGAIN when someone listens but has a full backlog.
static int try_to_connect(const struct sockaddr_un *address) {
	int probe = new_socket();
	if (probe < 0) {
		return errno;
	}
	int error = connect(probe, (const struct sockaddr *)address, sizeof(*address)) ? errno : 0;
	close(probe);
	return error;
}

static bool clear_path(const struct sockaddr_un *address, struct fault *fault) {
	const char *path = address->sun_path;
	struct stat file;
	if (lstat(path, &file) < 0) {
		return errno == ENOENT || fault_from_errno(fault, errno, path);
	}
	if (!S_ISSOCK(file.st_mode)) {
		return fault_set(fault, FAULT_IO, "%s: exists, and is not a socket", path);
	}
	int error = try_to_connect(address);
	if (!error || error == EAGAIN) {
		return fault_set(
			fault, FAULT_BUSY,
			"%s: already in use by another ffsndd, or by ffsnd.socket; stop that, "
			"or name another --socket",
			path);
	}
	if (error != ECONNREFUSED) {
		return fault_from_errno(fault, error, path);
	}
	return unlink(path) == 0 || fault_from_errno(fault, errno, path);
}

static bool make_socket(struct endpoint *endpoint, struct fault *fault) {
	const struct sockaddr_un *address = &endpoint->address;
	endpoint->socket = new_socket();
	// On Linux the file takes the socket's mode, so it is never open to others.
	if (endpoint->socket < 0 || fchmod(endpoint->socket, S_IRUSR | S_IWUSR) < 0 ||
	    bind(endpoint->socket, (const struct sockaddr *)address, sizeof(*address)) < 0 ||
	    listen(endpoint->socket, SOMAXCONN) < 0 ||
	    lstat(address->sun_path, &endpoint->file) < 0) {
		return fault_from_errno(fault, errno, address->sun_path);
	}
	return true;
}

// Two daemons that start together would otherwise each take the other's socket for a stale one.
// Closing the result unlocks. Anyone can lock a shared folder, so this gives up after a second.
static int lock_folder(struct sockaddr_un address) {
	int folder = open(dirname(address.sun_path), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	for (int i = 0;
	     i < LOCK_TRIES && flock(folder, LOCK_EX | LOCK_NB) < 0 && errno == EWOULDBLOCK; i++) {
		usleep(LOCK_PAUSE_US);
	}
	return folder;
}

bool endpoint_open(struct endpoint *endpoint, const char *path, struct fault *fault) {
	*endpoint = (struct endpoint){.socket = -1};
	int count = sd_listen_fds(true);
	if (count) {
		return take_from_systemd(endpoint, count, fault);
	}
	if (!choose_address(&endpoint->address, path, fault)) {
		return false;
	}
	int lock = lock_folder(endpoint->address);
	bool made = clear_path(&endpoint->address, fault) && make_socket(endpoint, fault);
	if (lock >= 0) {
		close(lock);
	}
	return made;
}

void endpoint_remove(const struct endpoint *endpoint) {
	const char *path = endpoint->address.sun_path;
	struct stat file;
	if (*path && lstat(path, &file) == 0 && file.st_dev == endpoint->file.st_dev &&
	    file.st_ino == endpoint->file.st_ino) {
		unlink(path);
	}
}
