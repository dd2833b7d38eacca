#include "ffsndctl/support/interrupt.h"

#include <signal.h>
#include <time.h>

#include "common/util.h"

static const int signals[] = {SIGINT, SIGTERM, SIGHUP};
static volatile sig_atomic_t caught;

static void note_signal(int number) {
	caught = number;
}

void interrupt_catch(void) {
	struct sigaction action = {.sa_handler = note_signal,
				   .sa_flags = SA_RESETHAND | SA_RESTART};
	for (size_t i = 0; i < COUNT_OF(signals); i++) {
		struct sigaction before;
		sigaction(signals[i], &action, &before);
		if (signals[i] == SIGHUP && before.sa_handler == SIG_IGN) {
			sigaction(SIGHUP, &before, NULL); // under nohup
		}
	}
}

bool interrupted(void) {
	return caught;
}

int interrupt_poll(struct pollfd *descriptors, nfds_t count, int timeout_ms) {
	sigset_t blocked, usual;
	sigemptyset(&blocked);
	for (size_t i = 0; i < COUNT_OF(signals); i++) {
		sigaddset(&blocked, signals[i]);
	}
	struct timespec timeout = {timeout_ms / 1000, timeout_ms % 1000 * 1000000L};
	sigprocmask(SIG_BLOCK, &blocked, &usual);
	int ready =
		caught ? 0 : ppoll(descriptors, count, timeout_ms < 0 ? NULL : &timeout, &usual);
	sigprocmask(SIG_SETMASK, &usual, NULL);
	return ready;
}

double monotonic_ms(void) {
	struct timespec now;
	clock_gettime(CLOCK_MONOTONIC, &now);
	return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}
