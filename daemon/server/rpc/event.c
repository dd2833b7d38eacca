#include "server/rpc/event.h"

#include "server/state/command.h"

struct pack *event_begin(struct engine *engine, const char *name) {
	struct pack *event = &engine->rpc->event;
	pack_clear(event);
	pack_list(event, NULL);
	pack_unsigned(event, NULL, MESSAGE_NOTIFICATION);
	pack_text(event, NULL, name);
	pack_list(event, NULL);
	pack_map(event, NULL);
	return event;
}

static void deliver(struct connection *connection, bool must_arrive) {
	struct pack *event = &connection->rpc->event;
	while (event->depth > 0) {
		pack_end(event);
	}
	if (event->failed || (!must_arrive && connection_unread(connection) >= UNREAD_MAX)) {
		connection->lost++;
	} else {
		pack_encoded(&connection->output, NULL, pack_span(event));
	}
}

static void broadcast(struct engine *engine, const struct client *owner, enum topic topic,
		      bool is_ending) {
	list_for_each(link, &engine->rpc->connections) {
		struct connection *connection = connection_of(link);
		bool is_own = owner && connection->client == owner;
		if (connection->client &&
		    (is_own || ((connection->topics | TOPIC_EVERYONE) & topic))) {
			deliver(connection, is_own && is_ending);
		}
	}
}

void event_send(struct engine *engine, const struct client *owner, enum topic topic) {
	broadcast(engine, owner, topic, false);
}

void event_send_ending(struct engine *engine, const struct client *owner,
		       const struct mix_command *start) {
	static const char *const reasons[] = {
		[MIX_FINISHED] = "finished", [MIX_STOPPED] = "stopped", [MIX_REPLACED] = "replaced",
		[MIX_STOLEN] = "stolen",     [MIX_DROPPED] = "dropped", [MIX_FAILED] = "failed",
	};
	// Peers of a daemon that is ending must see their sounds as lost, and so restore them.
	if (!engine->out.mixer) {
		return;
	}
	pack_unsigned(&engine->rpc->event, "frame", start->frame);
	pack_text(&engine->rpc->event, "reason", reasons[start->ending]);
	pack_unsigned(&engine->rpc->event, "client", owner->id);
	broadcast(engine, owner, TOPIC_VOICES, true);
}

void event_pack_client(struct pack *pack, uint32_t id) {
	if (id) {
		pack_unsigned(pack, "client", id);
	} else {
		pack_nil(pack, "client");
	}
}

void event_send_error(struct connection *connection, const char *method,
		      const struct fault *fault) {
	struct pack *event = event_begin(connection->rpc->engine, "error");
	pack_text(event, "method", method);
	pack_text(event, "code", fault_code_name(fault->code));
	pack_text(event, "message", fault->message);
	deliver(connection, false);
}

void event_send_overflow(struct connection *connection) {
	pack_unsigned(event_begin(connection->rpc->engine, "overflow"), "lost", connection->lost);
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

static void send_meters(struct engine *engine, const struct mix_meters *meters) {
	struct pack *event = event_begin(engine, "meters");
	pack_unsigned(event, "frame", meters->frame);
	pack_by_speaker(event, "peak", engine->out.setup.device, meters->peak);
	pack_by_speaker(event, "rms", engine->out.setup.device, meters->rms);
	pack_list(event, "voices");
	for (unsigned slot = 0; slot < engine->shared.slots; slot++) {
		pack_number(event, NULL, meters->voices[slot]);
	}
	event_send(engine, NULL, TOPIC_METERS);
}

void event_count_lost(struct engine *engine, uint64_t count) {
	list_for_each(link, &engine->rpc->connections) {
		connection_of(link)->lost += count;
	}
}

bool event_exchange(struct engine *engine) {
	bool more = commands_exchange(&engine->out);
	struct mixer *mixer = engine->out.mixer;
	for (struct mix_meters meters; mixer && mixer_take_meters(mixer, &meters);) {
		send_meters(engine, &meters);
	}
	uint64_t lost = mixer ? mixer_lost_notices(mixer) - engine->rpc->lost_notices : 0;
	if (lost) {
		engine->rpc->lost_notices += lost;
		event_count_lost(engine, lost);
	}
	return more;
}

void event_subscribe(struct connection *connection, unsigned topics) {
	struct engine *engine = connection->rpc->engine;
	unsigned before = engine->rpc->topics;
	connection->topics = topics;
	engine->rpc->topics = 0;
	list_for_each(link, &engine->rpc->connections) {
		engine->rpc->topics |= connection_of(link)->topics;
	}
	if ((before ^ engine->rpc->topics) & TOPIC_METERS) {
		struct command *command = command_create_or_die(engine, NULL, MIX_METERS);
		command->mix.meters = engine->rpc->topics & TOPIC_METERS;
		command_send(command);
	}
}
