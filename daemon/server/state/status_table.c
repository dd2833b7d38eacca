#include "server/state/status_table.h"

#include <stdlib.h>

_Static_assert(SHARED_ENTRIES <= UINT16_MAX + 1, "a link has 16 bits");

struct status_table *status_table_create(void) {
	struct status_table *table = calloc(1, sizeof(*table));
	if (!table ||
	    !shared_memory_create(&table->memory, "ffsnd-status", sizeof(*table->shared), false)) {
		free(table);
		return NULL;
	}
	table->shared = table->memory.bytes;
	table->shared->origin_ns =
		SHARED_LONG_AGO; // and the page that the mixer writes is resident
	return table;
}

void status_table_destroy(struct status_table *table) {
	if (table) {
		shared_memory_release(&table->memory);
		free(table);
	}
}

static uint32_t take_entry(struct status_table *table) {
	uint32_t index = table->spare;
	if (!index) {
		return table->used < SHARED_ENTRIES - 1 ? ++table->used : 0;
	}
	table->spare = table->links[index].next;
	table->shared->reuses++;
	return index;
}

void status_table_add(struct status_table *table, struct mix_command *start) {
	uint32_t index = table ? take_entry(table) : 0;
	if (!index) {
		if (table) {
			start->is_unlisted = true;
			table->shared->unlisted = ++table->unlisted;
		}
		return;
	}
	bool is_music = start->op == MIX_MUSIC_PLAY;
	uint64_t key =
		is_music ? SHARED_MUSIC_KEY(start->music_play.channel) : start->voice_play.voice;
	uint32_t bucket = shared_bucket(key), next = table->buckets[bucket];
	struct shared_entry *entry = start->entry = &table->shared->entries[index];
	shared_write(entry, &(struct shared_status){.state = SHARED_WAITING});
	atomic_store_explicit(&entry->key, key, memory_order_relaxed);
	atomic_store_explicit(&entry->message, table->message, memory_order_relaxed);
	atomic_store_explicit(&entry->is_timed, start->at || start->on, memory_order_relaxed);
	atomic_store_explicit(&entry->next, next, memory_order_relaxed);
	atomic_store_explicit(&table->shared->buckets[bucket], index, memory_order_release);

	table->links[index].next = next;
	table->links[index].previous = 0;
	table->links[index].bucket = bucket;
	table->links[next].previous = index;
	table->buckets[bucket] = index;
}

// The entry keeps its own `next`, for a reader that is on it.
static void release_entry(struct status_table *table, uint32_t index) {
	uint32_t next = table->links[index].next, previous = table->links[index].previous;
	uint32_t bucket = table->links[index].bucket;
	table->links[next].previous = previous;
	if (previous) {
		table->links[previous].next = next;
	} else {
		table->buckets[bucket] = next;
	}
	atomic_store_explicit(previous ? &table->shared->entries[previous].next
				       : &table->shared->buckets[bucket],
			      next, memory_order_release);
	table->links[index].next = table->spare;
	table->spare = index;
}

void status_table_remove(struct status_table *table, struct mix_command *start) {
	if (start->is_unlisted) {
		table->shared->unlisted = --table->unlisted;
	}
	if (!start->entry) {
		return;
	}
	uint32_t index = (uint32_t)(start->entry - table->shared->entries);
	// It may say that the music is done, and stays until a later track has ended there.
	if (start->op == MIX_MUSIC_PLAY && start->has_taken_channel &&
	    start->tag > table->last_music[start->music_play.channel].tag) {
		uint32_t kept = index;
		index = table->last_music[start->music_play.channel].entry;
		table->last_music[start->music_play.channel].entry = kept;
		table->last_music[start->music_play.channel].tag = start->tag;
	}
	if (index) {
		release_entry(table, index);
	}
}
