// Calls between being made and entering the restore state. A failed call changes nothing, so none
// enters before its answer; answers overtake each other, so each also waits for the calls before
// it.
#ifndef FFSND_JOURNAL_H
#define FFSND_JOURNAL_H

#include "client-lib/base/buffer.h"
#include "client-lib/base/call.h"
#include "client-lib/base/kept.h"

// Set in the request id of every call in the journal, and in no other.
#define JOURNAL_ID_BIT UINT32_C(0x80000000)

enum verdict {
	VERDICT_AWAITED,
	VERDICT_DONE, // or taken as done, with no daemon to ask
	VERDICT_FAILED,
};

struct entry {
	uint8_t method, origin, verdict, suspicion;
	uint32_t params_size;
	uint64_t params_start; // among all the bytes that the journal has ever held
	uint64_t sent_at;      // the daemon has it once the transport has sent this much
	int64_t time_ns;
	struct buffer *result; // NULL if empty
	struct kept *kept;     // has the parameters instead, if they are bulk data
};

struct journal {
	struct buffer entries, params;
	uint32_t first_id;
	uint64_t params_taken;
	size_t kept_bytes;
	bool may_hold_suspects;
};

bool journal_init(struct journal *journal);
void journal_finish(struct journal *journal);

// NULL for want of memory. An entry moves when the next one is added. If the call's
// parameters are bulk data and all that `source` holds, the journal takes that buffer's memory.
struct entry *journal_add(struct journal *journal, const struct call *call, enum verdict verdict,
			  struct buffer *source);
struct entry *journal_find(const struct journal *journal, uint32_t id);
struct call journal_call(const struct journal *journal, const struct entry *entry);
void journal_drop_first(struct journal *journal);
// How many bytes of the connection may be sent. A load that is suspected of a crash has the daemon
// to itself: it waits for the loads before it, and what follows waits for it.
uint64_t journal_send_limit(struct journal *journal);
void entry_keep_result(struct entry *entry, struct ffsnd_value result);

static inline size_t journal_count(const struct journal *journal) {
	return journal->entries.size / sizeof(struct entry);
}

static inline struct entry *journal_at(const struct journal *journal, size_t index) {
	return (struct entry *)journal->entries.data + index;
}

static inline uint32_t journal_id(const struct journal *journal, const struct entry *entry) {
	return (journal->first_id + (uint32_t)(entry - journal_at(journal, 0))) | JOURNAL_ID_BIT;
}

#endif
