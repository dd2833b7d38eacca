#include "server/rpc/peer_watch.h"

#include <fcntl.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

// How long a child has to write, after its parent's death.
#define TAKEOVER_MS 200

struct peer_watch {
	uv_poll_t death; // of `watched`, on `pidfd`
	uv_timer_t takeover;
	int socket, pidfd;
	pid_t watched, writer;
	bool is_abandoned;
	void (*on_abandoned)(void *user);
	void *user;
};

static int open_process(pid_t pid) {
	return (int)syscall(SYS_pidfd_open, pid, 0); // glibc has had a wrapper only since 2.36
}

static void on_death(uv_poll_t *death, int status, int events);

// False if no other process has written, or the last that did is gone too.
static bool watch_writer(struct peer_watch *watch) {
	int pidfd = watch->writer != watch->watched ? open_process(watch->writer) : -1;
	watch->watched = watch->writer;
	if (pidfd < 0) {
		return false;
	}
	dup3(pidfd, watch->pidfd, O_CLOEXEC); // the handle is tied to that number
	close(pidfd);
	uv_poll_start(&watch->death, UV_READABLE, on_death);
	return true;
}

static void on_takeover_due(uv_timer_t *takeover) {
	struct peer_watch *watch = takeover->data;
	watch->is_abandoned = !watch_writer(watch);
	if (watch->is_abandoned) {
		watch->on_abandoned(watch->user);
	}
}

static void on_death(uv_poll_t *death, int status, int events) {
	(void)status, (void)events;
	struct peer_watch *watch = death->data;
	uv_poll_stop(death);
	uv_timer_start(&watch->takeover, on_takeover_due, TAKEOVER_MS, 0);
}

struct peer_watch *peer_watch_create(uv_loop_t *loop, int socket, pid_t pid,
				     void (*on_abandoned)(void *user), void *user) {
	int pidfd = open_process(pid);
	struct peer_watch *watch = pidfd >= 0 ? calloc(1, sizeof(*watch)) : NULL;
	if (!watch || uv_poll_init(loop, &watch->death, pidfd) < 0) {
		if (pidfd >= 0) {
			close(pidfd);
		}
		free(watch);
		return NULL;
	}
	uv_timer_init(loop, &watch->takeover);
	watch->death.data = watch->takeover.data = watch;
	watch->socket = socket;
	watch->pidfd = pidfd;
	watch->watched = watch->writer = pid;
	watch->on_abandoned = on_abandoned;
	watch->user = user;
	setsockopt(socket, SOL_SOCKET, SO_PASSCRED, &(int){1}, sizeof(int));
	uv_poll_start(&watch->death, UV_READABLE, on_death);
	return watch;
}

// libuv's reads drop the sender's credentials, so this peeks at them. With SO_PASSCRED one read
// never joins the bytes of two senders. There is room for nothing else, such as descriptors.
void peer_watch_note_writer(struct peer_watch *watch) {
	struct ucred sender;
	_Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(sender))];
	struct msghdr message = {.msg_iov = &(struct iovec){&(char){0}, 1},
				 .msg_iovlen = 1,
				 .msg_control = control,
				 .msg_controllen = sizeof(control)};
	if (!watch || recvmsg(watch->socket, &message, MSG_PEEK | MSG_DONTWAIT) <= 0) {
		return;
	}
	struct cmsghdr *header = CMSG_FIRSTHDR(&message);
	if (header && header->cmsg_type == SCM_CREDENTIALS) {
		memcpy(&sender, CMSG_DATA(header), sizeof(sender));
		watch->writer = sender.pid ? sender.pid : watch->writer;
		watch->is_abandoned = watch->is_abandoned && !watch_writer(watch);
	}
}

static void on_takeover_closed(uv_handle_t *takeover) {
	free(takeover->data);
}

static void on_death_closed(uv_handle_t *death) {
	struct peer_watch *watch = death->data;
	uv_close((uv_handle_t *)&watch->takeover, on_takeover_closed);
}

void peer_watch_destroy(struct peer_watch *watch) {
	if (watch) {
		uv_timer_stop(&watch->takeover);
		uv_close((uv_handle_t *)&watch->death, on_death_closed);
		close(watch->pidfd);
	}
}
