// Events on their way to the game's handler: the daemon's, and those that the library makes up.
#ifndef FFSND_EVENTS_H
#define FFSND_EVENTS_H

#include "client-lib/base/pack.h"

struct events {
	ffsnd_event_handler *handler;
	void *user;
	// Hears of each ending that the library makes up, with or without a handler.
	void (*on_ending)(struct events *events, enum ffsnd_event_type type, int64_t subject,
			  int64_t track, enum ffsnd_reason reason);
	struct buffer queued;     // name, fields, name, fields, ...
	struct buffer delivering; // what was queued, while the handler adds more
	struct buffer text;
	int64_t dropped;
	int64_t client; // the handle's own
	bool busy;      // the handler is running
};

enum ffsnd_event_type event_type(struct ffsnd_value name);

// Queues one of the daemon's. With the queue full, all but endings are dropped and counted.
void events_add(struct events *events, struct ffsnd_value name, struct ffsnd_value fields);
void events_add_error(struct events *events, const char *method, int error, const char *message);
// `type` says whether `subject` is a voice or a music channel. `track` is an id, or 0.
void events_add_ending(struct events *events, enum ffsnd_event_type type, int64_t subject,
		       int64_t track, enum ffsnd_reason reason);
void events_add_disconnected(struct events *events, const char *message);
void events_add_reconnected(struct events *events, struct ffsnd_value hello);

// So many endings are waiting that no more sounds should start.
bool events_swamped(const struct events *events);
void events_deliver(struct events *events);
void events_finish(struct events *events);

#endif
