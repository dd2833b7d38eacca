// Carries log lines from any thread to the control thread, which sends them as `log` events.
#ifndef FFSND_LOG_RELAY_H
#define FFSND_LOG_RELAY_H

#include <pthread.h>

#include "server/state/engine.h"

#define LOG_RELAY_LINES 16

struct log_relay {
	uv_async_t wake;
	pthread_mutex_t lock;
	unsigned count, lost;
	struct {
		enum log_level level;
		char message[LOG_LINE_MAX];
	} lines[LOG_RELAY_LINES];
};

void log_relay_start(struct log_relay *relay, struct engine *engine);
// The loop must run once more.
void log_relay_stop(struct log_relay *relay);

#endif
