// How full each stream may be, so that ffsnd_stream_write() can refuse what would not fit. Only the
// daemon knows what has been played, so the library keeps an upper bound and asks to lower it.
#ifndef FFSND_STREAMS_H
#define FFSND_STREAMS_H

#include "client-lib/base/call.h"

#define STREAMS_MAX 128 // as in the daemon
#define STREAM_NAME_SIZE 256

struct stream_level {
	char name[STREAM_NAME_SIZE];                    // empty if this one is unused
	uint64_t frame_size, capacity, written, played; // in bytes; at least `played` are gone
	uint32_t query;                                 // the id of an unanswered stream.status
	uint64_t written_at_query;
	int64_t query_ns;
};

// `streams` are STREAMS_MAX levels. NULL if none has that name.
struct stream_level *streams_find(struct stream_level *streams, const char *name);
// Follows a call that succeeded, if it opens a stream or takes its name.
void streams_note(struct stream_level *streams, const struct call *call);
// Takes the answer to any query. `result` is none if that failed.
void streams_take_answer(struct stream_level *streams, uint32_t id, struct ffsnd_value result);

#endif
