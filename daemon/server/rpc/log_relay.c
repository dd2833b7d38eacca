#include "server/rpc/log_relay.h"

#include "server/rpc/connection.h"
#include "server/rpc/event.h"
#include "server/server.h"

static void hear(void *context, enum log_level level, const char *message) {
	struct server *server = context;
	struct log_relay *relay = &server->log_relay;
	pthread_mutex_lock(&relay->lock);
	if (relay->count < LOG_RELAY_LINES) {
		relay->lines[relay->count].level = level;
		snprintf(relay->lines[relay->count++].message, LOG_LINE_MAX, "%s", message);
	} else {
		relay->lost++;
	}
	pthread_mutex_unlock(&relay->lock);
	uv_async_send(&server->wake);
}

void log_relay_start(struct server *server) {
	pthread_mutex_init(&server->log_relay.lock, NULL);
	log_set_listener(hear, server);
}

void log_relay_stop(struct server *server) {
	log_set_listener(NULL, NULL);
	pthread_mutex_destroy(&server->log_relay.lock);
}

void log_relay_deliver(struct server *server) {
	struct log_relay *relay = &server->log_relay;
	pthread_mutex_lock(&relay->lock);
	for (unsigned i = 0; i < relay->count; i++) {
		struct pack *event = event_begin(server, "log");
		pack_text(event, "level", log_level_name(relay->lines[i].level));
		pack_text(event, "message", relay->lines[i].message);
		event_send(server, NULL, TOPIC_LOG);
	}
	list_for_each(link, &server->connections) {
		struct connection *connection = CONTAINER_OF(link, struct connection, link);
		connection->lost += connection->topics & TOPIC_LOG ? relay->lost : 0;
	}
	relay->count = relay->lost = 0;
	pthread_mutex_unlock(&relay->lock);
}
