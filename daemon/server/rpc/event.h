// Notifications from the daemon to its peers.
#ifndef FFSND_EVENT_H
#define FFSND_EVENT_H

#include "mixer/state/report.h"
#include "protocol/pack.h"

struct client;
struct connection;
struct server;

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
struct pack *event_begin(struct server *server, const char *name);
// To the owner's connections, if there is an owner, and to those that subscribe to `topic`.
void event_send(struct server *server, const struct client *owner, enum topic topic);
// Adds `frame`, `client` and `reason`. The owner gets it however much it has left unread.
void event_send_ending(struct server *server, const struct client *owner,
		       const struct mix_command *start);

void event_send_error(struct connection *connection, const char *method, const struct fault *fault);
void event_send_overflow(struct connection *connection);
void event_send_meters(struct server *server, const struct mix_meters *meters);
// For events that were lost before it was known whose they were.
void event_count_lost(struct server *server, uint64_t count);

void event_subscribe(struct connection *connection, unsigned topics);

#endif
