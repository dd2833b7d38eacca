#include "client-lib/base/transport.h"

#include <errno.h>
#include <limits.h>
#include <poll.h>
#include <stdalign.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <sys/timerfd.h>
#include <sys/un.h>
#include <time.h>
#include <unistd.h>

#define READ_BYTES 65536

static int watch(struct transport *transport, int operation, int descriptor, uint32_t events) {
	struct epoll_event event = {.events = events};
	return epoll_ctl(transport->epoll, operation, descriptor, &event) ? errno : 0;
}

int transport_init(struct transport *transport) {
	*transport = (struct transport){
		.timer = -1, .socket = -1, .send_limit = UINT64_MAX, .alarm_ns = NEVER};
	transport->epoll = epoll_create1(EPOLL_CLOEXEC);
	if (transport->epoll < 0) {
		return errno;
	}
	transport->timer = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC | TFD_NONBLOCK);
	if (transport->timer < 0) {
		return errno;
	}
	// Pages that are never written cost nothing, and commands then need not allocate.
	if (!buffer_reserve(&transport->output, 2 * UNSENT_BYTES_MAX)) {
		return ENOMEM;
	}
	return watch(transport, EPOLL_CTL_ADD, transport->timer, EPOLLIN);
}

int transport_open(struct transport *transport, const char *path) {
	struct sockaddr_un address = {.sun_family = AF_UNIX};
	if (strlen(path) >= sizeof(address.sun_path)) {
		return ENAMETOOLONG;
	}
	memcpy(address.sun_path, path, strlen(path) + 1);

	transport->socket = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
	// A Unix socket connects at once or fails; it is never in progress.
	if (transport->socket < 0 ||
	    connect(transport->socket, (struct sockaddr *)&address, sizeof(address))) {
		return errno;
	}
	return watch(transport, EPOLL_CTL_ADD, transport->socket, EPOLLIN);
}

int transport_write(struct transport *transport) {
	struct buffer *output = &transport->output;
	while (transport_sendable(transport)) {
		ssize_t size = send(transport->socket, output->data, transport_sendable(transport),
				    MSG_NOSIGNAL);
		if (size < 0 && errno == EAGAIN) {
			break;
		}
		if (size < 0) {
			return errno == EPIPE ? ECONNRESET : errno;
		}
		transport->sent += size;
		buffer_take(output, size);
	}
	if (transport->wants_room == (transport_sendable(transport) > 0)) {
		return 0;
	}
	transport->wants_room = transport_sendable(transport);
	return watch(transport, EPOLL_CTL_MOD, transport->socket,
		     transport->wants_room ? EPOLLIN | EPOLLOUT : EPOLLIN);
}

static void keep_descriptors(struct transport *transport, const struct cmsghdr *header) {
	for (size_t offset = 0; CMSG_LEN(offset) < header->cmsg_len; offset += sizeof(int)) {
		int descriptor;
		memcpy(&descriptor, CMSG_DATA(header) + offset, sizeof(descriptor));
		if (transport->descriptor_count < DESCRIPTORS_MAX) {
			transport->descriptors[transport->descriptor_count++] = descriptor;
		} else {
			close(descriptor);
		}
	}
}

int transport_take_descriptor(struct transport *transport) {
	if (!transport->descriptor_count) {
		return -1;
	}
	int descriptor = transport->descriptors[0];
	memmove(transport->descriptors, transport->descriptors + 1,
		--transport->descriptor_count * sizeof(int));
	return descriptor;
}

bool transport_has_room(const struct transport *transport) {
	return poll(&(struct pollfd){transport->socket, POLLOUT}, 1, 0) > 0;
}

long transport_read(struct transport *transport) {
	struct buffer *input = &transport->input;
	if (!buffer_reserve(input, READ_BYTES)) {
		return -ENOMEM;
	}
	alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(transport->descriptors))];
	struct msghdr message = {.msg_iov = &(struct iovec){input->data + input->size, READ_BYTES},
				 .msg_iovlen = 1,
				 .msg_control = control,
				 .msg_controllen = sizeof(control)};
	ssize_t size = recvmsg(transport->socket, &message, MSG_CMSG_CLOEXEC);
	if (size < 0) {
		return errno == EAGAIN ? 0 : -errno;
	}
	const struct cmsghdr *header = CMSG_FIRSTHDR(&message);
	if (header && header->cmsg_level == SOL_SOCKET && header->cmsg_type == SCM_RIGHTS) {
		keep_descriptors(transport, header);
	}
	buffer_extend(input, size);
	return size ? size : -ECONNRESET;
}

bool transport_wait(struct transport *transport, int64_t deadline_ns) {
	int64_t left_ns = deadline_ns - now_ns();
	if (left_ns <= 0) {
		return false;
	}
	int64_t left_ms = left_ns / NS_PER_MS + 1;
	struct pollfd descriptor = {transport->socket,
				    transport_sendable(transport) ? POLLIN | POLLOUT : POLLIN};
	poll(&descriptor, 1, left_ms > INT_MAX ? -1 : (int)left_ms);
	return true;
}

void transport_set_alarm(struct transport *transport, int64_t time_ns) {
	if (time_ns == transport->alarm_ns) {
		return;
	}
	transport->alarm_ns = time_ns;
	struct itimerspec alarm = {0};
	if (time_ns != NEVER) {
		alarm.it_value =
			(struct timespec){time_ns / NS_PER_SECOND, time_ns % NS_PER_SECOND};
	}
	timerfd_settime(transport->timer, TFD_TIMER_ABSTIME, &alarm, NULL);
}

void transport_close(struct transport *transport) {
	if (transport->socket >= 0) {
		// Closing alone would leave it watched while a forked child holds a copy.
		watch(transport, EPOLL_CTL_DEL, transport->socket, 0);
		close(transport->socket);
	}
	transport->socket = -1;
	while (transport->descriptor_count) {
		close(transport_take_descriptor(transport));
	}
	transport_reset(transport);
}

void transport_finish(struct transport *transport) {
	transport_close(transport);
	if (transport->timer >= 0) {
		close(transport->timer);
	}
	if (transport->epoll >= 0) {
		close(transport->epoll);
	}
	buffer_free(&transport->input);
	buffer_free(&transport->output);
}
