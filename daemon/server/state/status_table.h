// The control thread's side of a client's shared status table: which entries are in use.
// It keeps its own copy of the chains, and follows no index that lies in shared memory.
#ifndef FFSND_STATUS_TABLE_H
#define FFSND_STATUS_TABLE_H

#include "mixer/state/command.h"
#include "protocol/shared.h"
#include "server/state/shared_memory.h"

struct status_table {
	struct shared_memory memory;
	struct shared_table *shared;
	bool receipt_is_taken[SHARED_RECEIPTS];
	uint64_t message; // the number of the one that is being handled, on its connection
	uint32_t unlisted;
	uint32_t spare, used; // the first spare entry; the last that was ever used
	struct {
		uint32_t entry;
		uint64_t tag;
	} last_music[MIX_MUSIC_CHANNELS]; // kept past its ending
	uint32_t buckets[SHARED_BUCKETS];
	struct {
		uint16_t next, previous, bucket;
	} links[SHARED_ENTRIES];
};

// NULL if there can be none.
struct status_table *status_table_create(void);
// These three take NULL for a client that has no table.
void status_table_destroy(struct status_table *table);
// Gives the start an entry, in which it is waiting.
void status_table_add(struct status_table *table, struct mix_command *start);
// For every start, once it has come back.
void status_table_remove(struct status_table *table, struct mix_command *start);

#endif
