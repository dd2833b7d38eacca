#include "compat/common/session.h"

#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include "common/launch.h"
#include "compat/common/log.h"

#define SEND_DELAY_NS 500000

struct session {
	pthread_mutex_t own_lock;
	struct ffsnd *ffsnd;
	struct session_options options;
	pthread_t thread;
	pid_t pid; // a child of fork() has the session, but not its thread
	int send_timer;
	bool send_is_due, is_closing;
};

static void handle_event(void *user, const struct ffsnd_event *event) {
	const struct session *session = user;
	if (event->type == FFSND_EVENT_ERROR || event->type == FFSND_EVENT_DISCONNECTED) {
		log_once("%s", event->text);
	}
	if (session->options.on_event) {
		session->options.on_event(session->options.user, event);
	}
}

static void *serve(void *user) {
	struct session *session = user;
	struct pollfd watched[] = {{session->send_timer, POLLIN},
				   {ffsnd_fd(session->ffsnd), POLLIN}};
	for (bool is_closing = false; !is_closing;) {
		poll(watched, COUNT_OF(watched), -1);
		session_lock(session);
		uint64_t expiries;
		if (watched[0].revents && read(watched[0].fd, &expiries, sizeof(expiries)) > 0) {
			session->send_is_due = false;
		}
		is_closing = session->is_closing;
		if (session->options.before_send && !is_closing) {
			session->options.before_send(session->options.user);
		}
		ffsnd_update(session->ffsnd);
		session_unlock(session);
	}
	return NULL;
}

// The game's signal handlers expect to run on its own threads.
static int start_thread(struct session *session) {
	sigset_t all, usual;
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &usual);
	int error = pthread_create(&session->thread, NULL, serve, session);
	pthread_sigmask(SIG_SETMASK, &usual, NULL);
	if (!error) {
		pthread_setname_np(session->thread, "ffsnd");
	}
	return error;
}

static void tell_launcher(void) {
	const char *name = getenv(LAUNCH_REPORT_VARIABLE);
	int out = name ? socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0) : -1;
	if (out >= 0) {
		struct sockaddr_un address = launch_report_address(name);
		sendto(out, "", 1, MSG_DONTWAIT, (struct sockaddr *)&address, sizeof(address));
		close(out);
	}
}

// Gives the reason for a failure, or NULL.
static const char *start(struct session *session) {
	const char *name = getenv(LAUNCH_NAME_VARIABLE), *layout = getenv(LAUNCH_LAYOUT_VARIABLE);
	struct ffsnd_connect_options options = {
		.size = sizeof(options),
		.on_event = handle_event,
		.user = session,
		.is_private = true,
		.voices = session->options.voices,
		.autostart = true,
		.forget_sets = session->options.forget_sets,
		.layout = layout ? layout : session->options.layout,
	};
	session->send_timer = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC | TFD_NONBLOCK);
	if (session->send_timer < 0 ||
	    !(session->ffsnd =
		      ffsnd_connect(name ? name : program_invocation_short_name, &options))) {
		return strerror(errno);
	}
	if (ffsnd_hello(session->ffsnd, NULL) < 0) {
		return ffsnd_error_message(session->ffsnd);
	}
	int error = start_thread(session);
	return error ? strerror(error) : NULL;
}

static void destroy(struct session *session) {
	ffsnd_disconnect(session->ffsnd);
	if (session->send_timer >= 0) {
		close(session->send_timer);
	}
	free(session);
}

struct session *session_open(const struct session_options *options) {
	struct session *session = malloc(sizeof(*session));
	if (!session) {
		return NULL;
	}
	*session =
		(struct session){PTHREAD_MUTEX_INITIALIZER, .options = *options, .pid = getpid()};
	session->options.lock = options->lock ? options->lock : &session->own_lock;
	const char *failure = start(session);
	if (failure) {
		log_once("no sound: %s", failure);
		destroy(session);
		return NULL;
	}
	tell_launcher();
	return session;
}

void session_close(struct session *session) {
	if (!session || session->pid != getpid()) {
		return;
	}
	session_lock(session);
	session->is_closing = true;
	session_send(session);
	session_unlock(session);
	pthread_join(session->thread, NULL);
	destroy(session);
}

struct ffsnd *session_lock(struct session *session) {
	pthread_mutex_lock(session->options.lock);
	return session->ffsnd;
}

void session_unlock(struct session *session) {
	pthread_mutex_unlock(session->options.lock);
}

struct ffsnd *session_handle(const struct session *session) {
	return session->ffsnd;
}

void session_send(struct session *session) {
	if (!session->send_is_due) {
		session->send_is_due = true;
		timerfd_settime(session->send_timer, 0,
				&(struct itimerspec){.it_value.tv_nsec = SEND_DELAY_NS}, NULL);
	}
}
