// An intrusive, circular, doubly linked list. It never allocates.
#ifndef FFSND_LIST_H
#define FFSND_LIST_H

#include <stdbool.h>

#include "common/util.h"

struct list {
	struct list *previous, *next;
};

static inline void list_init(struct list *list) {
	list->previous = list->next = list;
}

static inline bool list_empty(const struct list *list) {
	return list->next == list;
}

static inline void list_append(struct list *list, struct list *link) {
	link->previous = list->previous;
	link->next = list;
	list->previous->next = link;
	list->previous = link;
}

// Leaves the link empty, so removing it again does no harm.
static inline void list_remove(struct list *link) {
	link->previous->next = link->next;
	link->next->previous = link->previous;
	list_init(link);
}

// Appends all of `from`, and leaves that empty.
static inline void list_move_all(struct list *list, struct list *from) {
	if (!list_empty(from)) {
		from->next->previous = list->previous;
		from->previous->next = list;
		list->previous->next = from->next;
		list->previous = from->previous;
		list_init(from);
	}
}

// The body may remove `link`, but no other.
#define list_for_each(link, head) \
	for (struct list * (link) = (head)->next, *link##_next = (link)->next; (link) != (head); \
	     (link) = link##_next, link##_next = (link)->next)

#endif
