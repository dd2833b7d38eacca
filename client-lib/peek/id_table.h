// A hash table of structs that begin with a uint64_t key, which is never 0. They lie in the table
// itself, so adding one seldom allocates, and may move the others. All zeros but `item_size` is
// empty.
#ifndef FFSND_ID_TABLE_H
#define FFSND_ID_TABLE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct id_table {
	size_t item_size;
	size_t count, capacity; // a power of two
	char *items;
};

bool id_table_reserve(struct id_table *table, size_t count);
// The item with that key, which is zeroed if it is new. NULL for want of memory.
void *id_table_add(struct id_table *table, uint64_t key);
void id_table_remove(struct id_table *table, void *item);
// The item after `item`, or with NULL the first. NULL after the last.
void *id_table_next(const struct id_table *table, void *item);
void id_table_free(struct id_table *table);

static inline uint64_t *id_table_key_at(const struct id_table *table, size_t place) {
	return (uint64_t *)(void *)(table->items +
				    (place & (table->capacity - 1)) * table->item_size);
}

static inline size_t id_table_home(uint64_t key) {
	return (size_t)(key * UINT64_C(0x9e3779b97f4a7c15) >> 40);
}

// The item with that key, or the empty place where it belongs.
static inline uint64_t *id_table_probe(const struct id_table *table, uint64_t key) {
	for (size_t place = id_table_home(key);; place++) {
		uint64_t *item = id_table_key_at(table, place);
		if (*item == key || !*item) {
			return item;
		}
	}
}

static inline void *id_table_find(const struct id_table *table, uint64_t key) {
	uint64_t *item = table->count ? id_table_probe(table, key) : NULL;
	return item && *item ? item : NULL;
}

#endif
