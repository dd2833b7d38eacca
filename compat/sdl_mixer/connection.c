#include "compat/sdl_mixer/connection.h"

#include <inttypes.h>
#include <stdatomic.h>
#include <unistd.h>

#include "common/clock.h"

#define RETRY_US 10000

// It joins the session's client. SDL_mixer 1.2 also loads music while closed, and then has none.
static struct ffsnd *connect_once(int timeout_ms) {
	struct ffsnd_hello_result hello = {0};
	mixer_lock_state();
	bool is_open = mixer.ffsnd;
	bool is_offline = is_open && ffsnd_hello(mixer.ffsnd, &hello) < 0;
	mixer_unlock_state();
	if (is_offline) {
		return NULL;
	}
	char client[24];
	snprintf(client, sizeof(client), "%" PRId64, hello.client);
	struct ffsnd *ffsnd = ffsnd_connect(NULL, OPTIONS(connect, .join = is_open ? client : NULL,
							  .timeout_ms = timeout_ms, .once = true,
							  .autostart = !is_open));
	if (ffsnd_hello(ffsnd, NULL) < 0) {
		ffsnd_disconnect(ffsnd);
		return NULL;
	}
	return ffsnd;
}

int connection_run(connection_job *job, void *user, int timeout_ms) {
	static atomic_uint jobs;
	char name[24];
	snprintf(name, sizeof(name), "file-%u", ++jobs);
	int64_t deadline_ns = now_ns() + timeout_ms * NS_PER_MS;
	for (;;) {
		struct ffsnd *ffsnd = connect_once(timeout_ms);
		int error = ffsnd ? job(ffsnd, name, user) : FFSND_ERROR_OFFLINE;
		bool is_final = error != FFSND_ERROR_OFFLINE || now_ns() >= deadline_ns;
		if (is_final && error < 0) {
			mixer_fail(0, ffsnd ? ffsnd_error_message(ffsnd) : "ffsnd does not answer");
		}
		ffsnd_disconnect(ffsnd);
		if (is_final) {
			return error;
		}
		usleep(RETRY_US);
	}
}
