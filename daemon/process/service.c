#include "process/service.h"

#include <errno.h>
#include <signal.h>
#include <sys/signalfd.h>
#include <systemd/sd-daemon.h>
#include <unistd.h>

#include "base/log.h"
#include "process/autostart.h"
#include "server/state/setting_changes.h"

// More than the usual two, so that one late audio cycle does not cost a restart.
#define CHECKS_PER_WATCHDOG_PERIOD 3

// Static, since the loop finishes closing the handles after service_run() has returned.
static uv_poll_t signals;
static uv_timer_t watchdog;
static int signal_file;

static sigset_t handled_signals(void) {
	sigset_t set;
	sigemptyset(&set);
	sigaddset(&set, SIGHUP);
	sigaddset(&set, SIGINT);
	sigaddset(&set, SIGTERM);
	return set;
}

// The signals stay blocked until exit, so none interrupts the audio thread or truncates the WAV.
void service_hold_signals(void) {
	sigset_t set = handled_signals();
	pthread_sigmask(SIG_BLOCK, &set, NULL);
	// A closed socket and a limit on file size are then errors like any other.
	signal(SIGPIPE, SIG_IGN);
	signal(SIGXFSZ, SIG_IGN);
	signal(SIGCHLD, SIG_DFL); // if a parent ignored it, a child's id could be reused unseen
}

static void on_signal(uv_poll_t *poll, int status, int events) {
	(void)status;
	(void)events;
	struct signalfd_siginfo received;
	while (read(signal_file, &received, sizeof(received)) == sizeof(received)) {
		if (received.ssi_signo == SIGHUP) {
			setting_reload(poll->data);
		} else {
			((struct engine *)poll->data)->quitting = true;
		}
	}
}

// This timer runs on the control thread, so only the audio thread needs a check.
static void on_watchdog(uv_timer_t *timer) {
	struct engine *engine = timer->data;
	if (output_is_alive(engine->out.output)) {
		sd_notify(false, "WATCHDOG=1");
	} else {
		log_warning("the audio thread is not answering");
	}
}

static void start_watchdog(struct engine *engine) {
	uv_timer_init(engine->loop, &watchdog);
	watchdog.data = engine;
	uint64_t period_us;
	if (sd_watchdog_enabled(false, &period_us) > 0) {
		uint64_t check_ms = period_us / 1000 / CHECKS_PER_WATCHDOG_PERIOD + 1;
		uv_timer_start(&watchdog, on_watchdog, check_ms, check_ms);
	}
}

bool service_run(struct engine *engine, bool autostarted, struct fault *fault) {
	sigset_t set = handled_signals();
	signal_file = signalfd(-1, &set, SFD_CLOEXEC | SFD_NONBLOCK);
	int error = signal_file < 0 ? errno : -uv_poll_init(engine->loop, &signals, signal_file);
	if (error) {
		return fault_from_errno(fault, error, "cannot watch for signals");
	}
	signals.data = engine;
	uv_poll_start(&signals, UV_READABLE, on_signal);
	start_watchdog(engine);
	if (autostarted) {
		autostart_watch(engine);
	}

	sd_notify(false, "READY=1");
	uv_run(engine->loop, UV_RUN_DEFAULT);
	sd_notify(false, "STOPPING=1");

	if (autostarted) {
		autostart_unwatch();
	}
	uv_close((uv_handle_t *)&watchdog, NULL);
	uv_close((uv_handle_t *)&signals, NULL);
	close(signal_file);
	return true;
}
