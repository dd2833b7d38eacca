#include "server/rpc/log_relay.h"

#include "server/rpc/event.h"

static void hear(void *context, enum log_level level, const char *message) {
	struct log_relay *relay = context;
	pthread_mutex_lock(&relay->lock);
	if (relay->count < LOG_RELAY_LINES) {
		relay->lines[relay->count].level = level;
		snprintf(relay->lines[relay->count++].message, LOG_LINE_MAX, "%s", message);
	} else {
		relay->lost++;
	}
	pthread_mutex_unlock(&relay->lock);
	uv_async_send(&relay->wake);
}

static void deliver(uv_async_t *wake) {
	struct log_relay *relay = CONTAINER_OF(wake, struct log_relay, wake);
	struct engine *engine = wake->data;
	pthread_mutex_lock(&relay->lock);
	for (unsigned i = 0; i < relay->count; i++) {
		struct pack *event = event_begin(engine, "log");
		pack_text(event, "level", log_level_name(relay->lines[i].level));
		pack_text(event, "message", relay->lines[i].message);
		event_send(engine, NULL, TOPIC_LOG);
	}
	list_for_each(link, &engine->rpc->connections) {
		struct connection *connection = connection_of(link);
		connection->lost += connection->topics & TOPIC_LOG ? relay->lost : 0;
	}
	relay->count = relay->lost = 0;
	pthread_mutex_unlock(&relay->lock);
}

void log_relay_start(struct log_relay *relay, struct engine *engine) {
	pthread_mutex_init(&relay->lock, NULL);
	uv_async_init(engine->loop, &relay->wake, deliver);
	relay->wake.data = engine;
	log_set_listener(hear, relay);
}

void log_relay_stop(struct log_relay *relay) {
	log_set_listener(NULL, NULL);
	pthread_mutex_destroy(&relay->lock);
	uv_close((uv_handle_t *)&relay->wake, NULL);
}
