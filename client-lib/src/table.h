// Items found by a key of any bytes, and listed from the oldest.
#ifndef FFSND_TABLE_H
#define FFSND_TABLE_H

#include "client-lib/src/fields.h"
#include "common/list.h"

// The first member of whatever a table holds.
struct item {
	struct list link;
	struct ffsnd_value key;
	struct fields fields;
};

struct table {
	void *tree;
	struct list items;
	size_t count;
};

void table_init(struct table *table);
void *table_find(const struct table *table, struct ffsnd_value key);
// Finds the item, or adds a zeroed one of `size` bytes. NULL for want of memory.
void *table_obtain(struct table *table, struct ffsnd_value key, size_t size);
// Frees the item, which may be NULL.
void table_remove(struct table *table, void *item);
void table_clear(struct table *table);

#endif
