#include "server/state/names.h"

#include <search.h>

#include "server/state/client.h"

static int by_name(const void *left, const void *right) {
	return strcmp(((const struct shelf_item *)left)->name,
		      ((const struct shelf_item *)right)->name);
}

struct shelf_item *shelf_find(const struct client *client, enum shelf_kind kind, const char *name) {
	struct shelf_item **found =
		tfind(&(struct shelf_item){.name = name}, &client->shelf.trees[kind], by_name);
	return found ? *found : NULL;
}

bool shelf_put(struct client *client, enum shelf_kind kind, struct shelf_item *item,
	       struct fault *fault) {
	struct shelf *shelf = &client->shelf;
	struct shelf_item *old = shelf_find(client, kind, item->name);
	size_t names = shelf->names + item->names - (old ? old->names : 0);
	if (names > NAMES_MAX) {
		return fault_set(fault, FAULT_LIMIT, "%s: a client may hold %d names at most",
				 item->name, NAMES_MAX);
	}
	struct shelf_item **node = tsearch(item, &shelf->trees[kind], by_name);
	if (!node) {
		return fault_no_memory(fault);
	}
	*node = item;
	shelf->names = names;
	if (old) {
		old->drop(old);
	}
	return true;
}

void shelf_remove(struct client *client, enum shelf_kind kind, struct shelf_item *item) {
	tdelete(item, &client->shelf.trees[kind], by_name);
	client->shelf.names -= item->names;
	item->drop(item);
}

static void drop_item(void *item) {
	((struct shelf_item *)item)->drop(item);
}

void shelf_clear(struct client *client) {
	struct shelf shelf = client->shelf;
	client->shelf = (struct shelf){0};
	for (enum shelf_kind kind = 0; kind < SHELF_KINDS; kind++) {
		tdestroy(shelf.trees[kind], drop_item);
	}
}

struct walk {
	shelf_visitor *visit;
	void *context;
};

static void visit_node(const void *node, VISIT when, void *context) {
	const struct walk *walk = context;
	if (when == postorder || when == leaf) {
		walk->visit(*(struct shelf_item *const *)node, walk->context);
	}
}

void shelf_each(const struct client *client, enum shelf_kind kind, shelf_visitor *visit,
		void *context) {
	twalk_r(client->shelf.trees[kind], visit_node, &(struct walk){visit, context});
}
