// Sends the sets of every frame through shared memory when it can. See protocol/moves.h.
#ifndef FFSND_LIBRARY_MOVES_H
#define FFSND_LIBRARY_MOVES_H

#include "client-lib/ffsnd.h"
#include "protocol/moves.h"

#define MOVES_KEPT 1024

struct kept_move {
	struct move move;
	bool is_listed; // in `kept_places`
};

struct moves {
	struct move_ring *ring; // or NULL
	// Positions in the ring. Those between the first two have yet to be flushed.
	uint32_t published, head, tail;
	struct move listener; // its last values among those

	// The last values of each voice, by its id. Noting every move in the restore state would
	// cost several times the rest of it, so these enter only before another call does.
	struct kept_move kept[MOVES_KEPT];
	uint16_t kept_places[MOVES_KEPT];
	unsigned kept_count;
};

// Each gives false if the set is no move, or has to be sent as a call this time.
bool moves_add_voice(struct ffsnd *ffsnd, int64_t voice, const struct ffsnd_voice_options *options);
bool moves_add_listener(struct ffsnd *ffsnd, const struct ffsnd_listener_options *options);
// Publishes those that were added, or else queues them as calls.
void moves_flush(struct ffsnd *ffsnd);
// Queues them as calls, so that they reach the daemon together with the command that comes next.
void moves_queue(struct ffsnd *ffsnd);
// Journals those that are kept.
void moves_journal(struct ffsnd *ffsnd);

#endif
