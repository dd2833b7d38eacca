#include "server/state/names.h"

#include <search.h>

static int by_name(const void *left, const void *right) {
	return strcmp(((const struct named *)left)->name, ((const struct named *)right)->name);
}

struct named *names_find(const struct names *names, enum name_kind kind, const char *name) {
	struct named **found = tfind(&(struct named){.name = name}, &names->trees[kind], by_name);
	return found ? *found : NULL;
}

static bool check_count(const struct named *item, size_t count, struct fault *fault) {
	return count <= NAMES_MAX ||
	       fault_set(fault, FAULT_LIMIT, "%s: a client may hold %d names at most", item->name,
			 NAMES_MAX);
}

bool names_recount(struct names *names, struct named *item, size_t count, struct fault *fault) {
	if (!check_count(item, names->count + count - item->count, fault)) {
		return false;
	}
	names->count += count - item->count;
	item->count = count;
	return true;
}

bool names_put(struct names *names, enum name_kind kind, struct named *item, struct fault *fault) {
	struct named *old = names_find(names, kind, item->name);
	size_t count = names->count + item->count - (old ? old->count : 0);
	if (!check_count(item, count, fault)) {
		return false;
	}
	struct named **node = tsearch(item, &names->trees[kind], by_name);
	if (!node) {
		return fault_no_memory(fault);
	}
	*node = item;
	names->count = count;
	if (old) {
		old->drop(old);
	}
	return true;
}

void names_remove(struct names *names, enum name_kind kind, struct named *item) {
	tdelete(item, &names->trees[kind], by_name);
	names->count -= item->count;
	item->drop(item);
}

static void drop_item(void *item) {
	((struct named *)item)->drop(item);
}

void names_clear(struct names *names) {
	struct names old = *names;
	*names = (struct names){0};
	for (enum name_kind kind = 0; kind < NAME_KINDS; kind++) {
		tdestroy(old.trees[kind], drop_item);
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

void names_each(const struct names *names, enum name_kind kind, names_visitor *visit,
		void *context) {
	twalk_r(names->trees[kind], visit_node, &(struct walk){visit, context});
}
