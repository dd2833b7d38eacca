#include "client-lib/peek/id_table.h"

#include <stdlib.h>
#include <string.h>

#define CAPACITY_MIN 16

bool id_table_reserve(struct id_table *table, size_t count) {
	if (2 * count <= table->capacity) {
		return true;
	}
	struct id_table grown = {table->item_size, table->count, CAPACITY_MIN};
	while (grown.capacity < 2 * count) {
		grown.capacity *= 2;
	}
	if (!(grown.items = calloc(grown.capacity, grown.item_size))) {
		return false;
	}
	for (uint64_t *item = NULL; (item = id_table_next(table, item));) {
		memcpy(id_table_probe(&grown, *item), item, grown.item_size);
	}
	free(table->items);
	*table = grown;
	return true;
}

void *id_table_add(struct id_table *table, uint64_t key) {
	if (!key || !id_table_reserve(table, table->count + 1)) {
		return NULL;
	}
	uint64_t *item = id_table_probe(table, key);
	table->count += !*item;
	*item = key;
	return item;
}

// Later items of the run move back, unless that would put them before their homes.
void id_table_remove(struct id_table *table, void *item) {
	size_t gap = (size_t)((char *)item - table->items) / table->item_size;
	size_t mask = table->capacity - 1;
	for (size_t place = gap + 1; *id_table_key_at(table, place); place++) {
		const uint64_t *later = id_table_key_at(table, place);
		if (((place - id_table_home(*later)) & mask) >= place - gap) {
			memcpy(id_table_key_at(table, gap), later, table->item_size);
			gap = place;
		}
	}
	memset(id_table_key_at(table, gap), 0, table->item_size);
	table->count--;
}

void *id_table_next(const struct id_table *table, void *item) {
	size_t place = item ? (size_t)((char *)item - table->items) / table->item_size + 1 : 0;
	for (; table->count && place < table->capacity; place++) {
		if (*id_table_key_at(table, place)) {
			return id_table_key_at(table, place);
		}
	}
	return NULL;
}

void id_table_free(struct id_table *table) {
	free(table->items);
	*table = (struct id_table){table->item_size};
}
