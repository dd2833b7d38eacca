#include "client-lib/restore/journal.h"

#include <stdlib.h>

#include "client-lib/base/transport.h"

// More calls than the unsent commands can hold of ordinary ones.
#define RESERVED_ENTRIES 65536

bool journal_init(struct journal *journal) {
	return buffer_reserve(&journal->entries, RESERVED_ENTRIES * sizeof(struct entry)) &&
	       buffer_reserve(&journal->params, 2 * UNSENT_BYTES_MAX);
}

void journal_finish(struct journal *journal) {
	while (journal_count(journal)) {
		journal_drop_first(journal);
	}
	buffer_free(&journal->entries);
	buffer_free(&journal->params);
}

struct entry *journal_add(struct journal *journal, const struct call *call, enum verdict verdict,
			  struct buffer *source) {
	bool is_bulk = call_is_bulk(call);
	size_t size = is_bulk ? 0 : call->params.size;
	struct kept *kept = NULL;
	if (!buffer_reserve(&journal->entries, sizeof(struct entry)) ||
	    !buffer_reserve(&journal->params, size) ||
	    (is_bulk && !(kept = kept_create(call->params, source)))) {
		return NULL;
	}
	journal->kept_bytes += call->params.size - size;
	struct entry *entry = journal_at(journal, journal_count(journal));
	*entry = (struct entry){
		.method = call->method,
		.origin = call->origin,
		.verdict = verdict,
		.suspicion = call->suspicion,
		.params_size = size,
		.kept = kept,
		.params_start = journal->params_taken + journal->params.size,
		.time_ns = call->time_ns,
	};
	buffer_extend(&journal->entries, sizeof(*entry));
	buffer_append(&journal->params, call->params.data, size);
	return entry;
}

struct entry *journal_find(const struct journal *journal, uint32_t id) {
	uint32_t index = (id - journal->first_id) & ~JOURNAL_ID_BIT;
	return id & JOURNAL_ID_BIT && index < journal_count(journal) ? journal_at(journal, index)
								     : NULL;
}

struct call journal_call(const struct journal *journal, const struct entry *entry) {
	struct ffsnd_value params = {journal->params.data +
					     (entry->params_start - journal->params_taken),
				     entry->params_size};
	return (struct call){
		.method = entry->method,
		.origin = entry->origin,
		.suspicion = entry->suspicion,
		.params = entry->kept ? entry->kept->value : params,
		.result = entry->result ? buffer_value(entry->result) : (struct ffsnd_value){0},
		.time_ns = entry->time_ns,
	};
}

void journal_drop_first(struct journal *journal) {
	struct entry *entry = journal_at(journal, 0);
	if (entry->result) {
		buffer_free(entry->result);
		free(entry->result);
	}
	journal->kept_bytes -= entry->kept ? entry->kept->value.size : 0;
	kept_release(entry->kept);
	journal->first_id++;
	journal->params_taken += entry->params_size;
	buffer_take(&journal->params, entry->params_size);
	buffer_take(&journal->entries, sizeof(*entry));
}

uint64_t journal_send_limit(struct journal *journal) {
	bool is_loading = false;
	for (size_t i = 0; journal->may_hold_suspects && i < journal_count(journal); i++) {
		const struct entry *entry = journal_at(journal, i);
		if (entry->verdict == VERDICT_AWAITED && method_reads_file(entry->method)) {
			if (entry->suspicion) {
				return entry->sent_at -
				       is_loading; // a call is held by its last byte
			}
			is_loading = true;
		}
	}
	journal->may_hold_suspects = false;
	return UINT64_MAX;
}

void entry_keep_result(struct entry *entry, struct ffsnd_value result) {
	if (ffsnd_value_count(result) && (entry->result = calloc(1, sizeof(*entry->result)))) {
		buffer_append(entry->result, result.data, result.size);
	}
}
