#include "client-lib/restore/table.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

static int compare(const void *one, const void *other) {
	struct ffsnd_value a = ((const struct item *)one)->key,
			   b = ((const struct item *)other)->key;
	if (a.size != b.size) {
		return a.size < b.size ? -1 : 1;
	}
	return a.size ? memcmp(a.data, b.data, a.size) : 0;
}

void table_init(struct table *table) {
	*table = (struct table){0};
	list_init(&table->items);
}

void *table_find(const struct table *table, struct ffsnd_value key) {
	void **node = tfind(&(struct item){.key = key}, &table->tree, compare);
	return node ? *node : NULL;
}

bool table_insert(struct table *table, struct item *item) {
	struct item **oldest = tsearch(item, &table->tree, compare);
	if (!oldest) {
		return false;
	}
	list_init(&item->same_key);
	list_append(&(*oldest)->same_key, &item->same_key);
	list_append(&table->items, &item->link);
	table->count++;
	return true;
}

void *table_add(struct table *table, struct ffsnd_value key, size_t size) {
	struct item *item = calloc(1, size + key.size);
	if (item && key.size) {
		item->key = (struct ffsnd_value){memcpy((char *)item + size, key.data, key.size),
						 key.size};
	}
	if (item && !table_insert(table, item)) {
		free(item);
		return NULL;
	}
	return item;
}

void table_remove(struct table *table, struct item *item) {
	if (item_next(item) == item) {
		tdelete(item, &table->tree, compare);
	} else {
		void **oldest = tfind(item, &table->tree, compare);
		*oldest = *oldest == item ? item_next(item) : *oldest;
	}
	list_remove(&item->same_key);
	list_remove(&item->link);
	table->count--;
}
