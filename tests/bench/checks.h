// Ends a game on libffsnd at its first failure, since timing a refused call would mean nothing.
#ifndef FFSND_BENCH_CHECKS_H
#define FFSND_BENCH_CHECKS_H

#include <err.h>
#include <ffsnd.h>
#include <stdlib.h>

static inline int64_t checked(const struct ffsnd *audio, int64_t result) {
	if (result < 0) {
		errx(EXIT_FAILURE, "%s", ffsnd_error_message(audio));
	}
	return result;
}

static inline void exit_on_error_event(void *user, const struct ffsnd_event *event) {
	(void)user;
	if (event->type == FFSND_EVENT_ERROR) {
		errx(EXIT_FAILURE, "%s", event->text);
	}
}

#endif
