// Carries log lines from any thread to the control thread, which sends them as `log` events.
#ifndef FFSND_LOG_RELAY_H
#define FFSND_LOG_RELAY_H

#include <pthread.h>

#include "base/log.h"

#define LOG_RELAY_LINES 16

struct server;

struct log_relay {
	pthread_mutex_t lock;
	unsigned count, lost;
	struct {
		enum log_level level;
		char message[LOG_LINE_MAX];
	} lines[LOG_RELAY_LINES];
};

void log_relay_start(struct server *server);
void log_relay_stop(struct server *server);
void log_relay_deliver(struct server *server);

#endif
