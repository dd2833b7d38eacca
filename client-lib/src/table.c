#include "client-lib/src/table.h"

#include <search.h>
#include <stdlib.h>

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

void *table_obtain(struct table *table, struct ffsnd_value key, size_t size) {
	struct item *item = table_find(table, key);
	if (item || !(item = calloc(1, size + key.size))) {
		return item;
	}
	if (key.size) {
		item->key = (struct ffsnd_value){memcpy((char *)item + size, key.data, key.size),
						 key.size};
	}
	if (!tsearch(item, &table->tree, compare)) {
		free(item);
		return NULL;
	}
	list_append(&table->items, &item->link);
	table->count++;
	return item;
}

void table_remove(struct table *table, void *item) {
	struct item *removed = item;
	if (!removed) {
		return;
	}
	tdelete(removed, &table->tree, compare);
	list_remove(&removed->link);
	table->count--;
	fields_clear(&removed->fields);
	free(removed);
}

void table_clear(struct table *table) {
	list_for_each(link, &table->items) {
		table_remove(table, link);
	}
}
