// A map from keys of any bytes to items, which also lists its items from the oldest. Several items
// may have the same key.
#ifndef FFSND_RESTORE_TABLE_H
#define FFSND_RESTORE_TABLE_H

#include "client-lib/ffsnd.h"
#include "common/list.h"

// The first member of whatever a table holds.
struct item {
	struct list link;
	struct list same_key; // a ring without a head, from the oldest
	struct ffsnd_value key;
};

struct table {
	void *tree;
	struct list items;
	size_t count;
};

void table_init(struct table *table);
// The oldest item of that key, or NULL.
void *table_find(const struct table *table, struct ffsnd_value key);
// Adds a zeroed item of `size` bytes, which free() frees. NULL for want of memory.
void *table_add(struct table *table, struct ffsnd_value key, size_t size);
// False for want of memory.
bool table_insert(struct table *table, struct item *item);
void table_remove(struct table *table, struct item *item);

static inline void *table_oldest(const struct table *table) {
	return table->count ? table->items.next : NULL;
}

// After the newest comes the oldest again.
static inline void *item_next(const struct item *item) {
	return CONTAINER_OF(item->same_key.next, struct item, same_key);
}

static inline void *item_previous(const struct item *item) {
	return CONTAINER_OF(item->same_key.previous, struct item, same_key);
}

#endif
