#include "server/rpc/event.h"

#include "server/rpc/connection.h"
#include "server/server.h"
#include "server/state/client.h"

struct pack *event_begin(struct server *server, const char *name) {
	struct pack *event = &server->event;
	pack_clear(event);
	pack_list(event, NULL);
	pack_unsigned(event, NULL, MESSAGE_NOTIFICATION);
	pack_text(event, NULL, name);
	pack_list(event, NULL);
	pack_map(event, NULL);
	return event;
}

static void deliver(struct connection *connection, bool must_arrive) {
	struct pack *event = &connection->server->event;
	while (event->depth > 0) {
		pack_end(event);
	}
	if (event->failed || (!must_arrive && connection_unread(connection) >= UNREAD_MAX)) {
		connection->lost++;
	} else {
		pack_encoded(&connection->output, NULL, pack_span(event));
	}
}

static void broadcast(struct server *server, const struct client *owner, enum topic topic,
		      bool is_ending) {
	list_for_each(link, &server->connections) {
		struct connection *connection = CONTAINER_OF(link, struct connection, link);
		bool is_own = owner && connection->client == owner;
		if (connection->client &&
		    (is_own || ((connection->topics | TOPIC_EVERYONE) & topic))) {
			deliver(connection, is_own && is_ending);
		}
	}
}

void event_send(struct server *server, const struct client *owner, enum topic topic) {
	broadcast(server, owner, topic, false);
}

void event_send_ending(struct server *server, const struct client *owner,
		       const struct mix_command *start) {
	static const char *const reasons[] = {
		[MIX_FINISHED] = "finished", [MIX_STOPPED] = "stopped", [MIX_REPLACED] = "replaced",
		[MIX_STOLEN] = "stolen",     [MIX_DROPPED] = "dropped", [MIX_FAILED] = "failed",
	};
	// Peers of a daemon that is ending must see their sounds as lost, and so restore them.
	if (!server->mixer) {
		return;
	}
	pack_unsigned(&server->event, "frame", start->frame);
	pack_text(&server->event, "reason", reasons[start->ending]);
	pack_unsigned(&server->event, "client", owner->id);
	broadcast(server, owner, TOPIC_VOICES, true);
}

void event_send_error(struct connection *connection, const char *method,
		      const struct fault *fault) {
	struct pack *event = event_begin(connection->server, "error");
	pack_text(event, "method", method);
	pack_text(event, "code", fault_code_name(fault->code));
	pack_text(event, "message", fault->message);
	deliver(connection, false);
}

void event_send_overflow(struct connection *connection) {
	pack_unsigned(event_begin(connection->server, "overflow"), "lost", connection->lost);
	connection->lost = 0;
	deliver(connection, true);
}

static void pack_by_speaker(struct pack *pack, const char *key, speaker_set speakers,
			    const float *levels) {
	pack_map(pack, key);
	for (enum speaker speaker = 0; speaker < SPEAKER_COUNT; speaker++) {
		if (speakers & SPEAKER_BIT(speaker)) {
			pack_number(pack, speaker_name(speaker), levels[speaker]);
		}
	}
	pack_end(pack);
}

void event_send_meters(struct server *server, const struct mix_meters *meters) {
	struct pack *event = event_begin(server, "meters");
	pack_unsigned(event, "frame", meters->frame);
	pack_by_speaker(event, "peak", server->plan.setup.device, meters->peak);
	pack_by_speaker(event, "rms", server->plan.setup.device, meters->rms);
	pack_list(event, "voices");
	for (unsigned slot = 0; slot < server->slots; slot++) {
		pack_number(event, NULL, meters->voices[slot]);
	}
	event_send(server, NULL, TOPIC_METERS);
}

void event_count_lost(struct server *server, uint64_t count) {
	list_for_each(link, &server->connections) {
		CONTAINER_OF(link, struct connection, link)->lost += count;
	}
}

void event_subscribe(struct connection *connection, unsigned topics) {
	struct server *server = connection->server;
	unsigned before = server->topics;
	connection->topics = topics;
	server->topics = 0;
	list_for_each(link, &server->connections) {
		server->topics |= CONTAINER_OF(link, struct connection, link)->topics;
	}
	if ((before ^ server->topics) & TOPIC_METERS) {
		struct command *command = command_create_or_die(server, NULL, MIX_METERS);
		command->mix.meters = server->topics & TOPIC_METERS;
		command_send(command);
	}
}
