#include "server/state/names.h"

#include <search.h>

#include "server/state/client.h"

static int by_name(const void *left, const void *right) {
	return strcmp(((const struct named *)left)->name, ((const struct named *)right)->name);
}

struct named *names_find(const struct client *client, enum name_kind kind, const char *name) {
	struct named **found =
		tfind(&(struct named){.name = name}, &client->names.trees[kind], by_name);
	return found ? *found : NULL;
}

bool names_put(struct client *client, enum name_kind kind, struct named *item,
	       struct fault *fault) {
	struct names *names = &client->names;
	struct named *old = names_find(client, kind, item->name);
	size_t count = names->names + item->names - (old ? old->names : 0);
	if (count > NAMES_MAX) {
		return fault_set(fault, FAULT_LIMIT, "%s: a client may hold %d names at most",
				 item->name, NAMES_MAX);
	}
	struct named **node = tsearch(item, &names->trees[kind], by_name);
	if (!node) {
		return fault_no_memory(fault);
	}
	*node = item;
	names->names = count;
	if (old) {
		old->drop(old);
	}
	return true;
}

void names_remove(struct client *client, enum name_kind kind, struct named *item) {
	tdelete(item, &client->names.trees[kind], by_name);
	client->names.names -= item->names;
	item->drop(item);
}

static void drop_item(void *item) {
	((struct named *)item)->drop(item);
}

void names_clear(struct client *client) {
	struct names names = client->names;
	client->names = (struct names){0};
	for (enum name_kind kind = 0; kind < NAME_KINDS; kind++) {
		tdestroy(names.trees[kind], drop_item);
	}
}

struct walk {
	names_visitor *visit;
	void *context;
};

static void visit_node(const void *node, VISIT when, void *context) {
	const struct walk *walk = context;
	if (when == postorder || when == leaf) {
		walk->visit(*(struct named *const *)node, walk->context);
	}
}

void names_each(const struct client *client, enum name_kind kind, names_visitor *visit,
		void *context) {
	twalk_r(client->names.trees[kind], visit_node, &(struct walk){visit, context});
}
