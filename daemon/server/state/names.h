// A client's names: its sounds, streams, banks and groups.
#ifndef FFSND_NAMES_H
#define FFSND_NAMES_H

#include "common/fault.h"
#include "server/state/creating_call.h"

#define NAMES_MAX 65536

struct client;

enum shelf_kind {
	SHELF_SOUND, // or stream
	SHELF_BANK,
	SHELF_GROUP,
	SHELF_KINDS,
};

// Embedded in whatever is named.
struct shelf_item {
	const char *name;
	size_t names; // how many it counts as
	struct origin origin;
	void (*drop)(struct shelf_item *item);
};

struct shelf {
	void *trees[SHELF_KINDS];
	size_t names;
};

struct shelf_item *shelf_find(const struct client *client, enum shelf_kind kind, const char *name);
// Takes the item over, and drops the one that had its name. On failure nothing changes.
bool shelf_put(struct client *client, enum shelf_kind kind, struct shelf_item *item,
	       struct fault *fault);
// Takes an item off and drops it.
void shelf_remove(struct client *client, enum shelf_kind kind, struct shelf_item *item);
void shelf_clear(struct client *client);

// In order of name.
typedef void shelf_visitor(struct shelf_item *item, void *context);
void shelf_each(const struct client *client, enum shelf_kind kind, shelf_visitor *visit,
		void *context);

#endif
