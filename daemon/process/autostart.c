#include "process/autostart.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "server/rpc/connection.h"

// A game that reconnects does so from its next update, which a loading screen may put off.
#define FIRST_CONNECTION_MS 5000
// Long enough for the last fade to be heard, and for a game that closes its device and reopens it.
#define LINGER_MS 500

// Static, since the loop finishes closing the handle after autostart_unwatch() has returned.
static uv_timer_t timer;

bool autostart_detach(struct fault *fault) {
	int null = open("/dev/null", O_WRONLY | O_CLOEXEC);
	pid_t child = null < 0 || chdir("/") < 0 ? -1 : fork();
	if (child < 0) {
		return fault_from_errno(fault, errno, "cannot go into the background");
	}
	if (child > 0) {
		_exit(0);
	}
	setsid();
	dup2(null, STDERR_FILENO);
	close(null);
	return true;
}

static void on_timer(uv_timer_t *handle) {
	struct engine *engine = handle->data;
	engine->quitting |= engine->rpc->connection_count == 0;
}

static void on_last_closed(struct rpc *rpc) {
	if (!rpc->engine->quitting) {
		uv_timer_start(&timer, on_timer, LINGER_MS, 0);
	}
}

void autostart_watch(struct engine *engine) {
	uv_timer_init(engine->loop, &timer);
	timer.data = engine;
	uv_timer_start(&timer, on_timer, FIRST_CONNECTION_MS, 0);
	engine->rpc->last_closed = on_last_closed;
}

void autostart_unwatch(void) {
	((struct engine *)timer.data)->rpc->last_closed = NULL;
	uv_close((uv_handle_t *)&timer, NULL);
}
