// Notifications from the daemon to its peers.
#ifndef FFSND_EVENT_H
#define FFSND_EVENT_H

#include "server/rpc/connection.h"

// In the order of topic_choices.
enum topic {
	TOPIC_VOICES = 1 << 0,
	TOPIC_BEATS = 1 << 1,
	TOPIC_METERS = 1 << 2,
	TOPIC_COMMANDS = 1 << 3,
	TOPIC_LOG = 1 << 4,
	TOPIC_EVERYONE = 1 << 5,
};

// Gives an open map to write the fields into; then one of the next two sends it.
struct pack *event_begin(struct engine *engine, const char *name);
// To the owner's connections, if there is an owner, and to those that subscribe to `topic`.
void event_send(struct engine *engine, const struct client *owner, enum topic topic);
// Adds `frame`, `client` and `reason`. The owner gets it however much it has left unread.
void event_send_ending(struct engine *engine, const struct client *owner,
		       const struct mix_command *start);

// Writes the field `client`, which is nil for 0.
void event_pack_client(struct pack *pack, uint32_t id);

void event_send_error(struct connection *connection, const char *method, const struct fault *fault);
void event_send_overflow(struct connection *connection);
// commands_exchange(), and then the events for the meters and for lost notices.
bool event_exchange(struct engine *engine);
// For events that were lost before it was known whose they were.
void event_count_lost(struct engine *engine, uint64_t count);

void event_subscribe(struct connection *connection, unsigned topics);

#endif
