// Sends the sets of every frame through shared memory when it can. See protocol/moves.h.
#include "client-lib/src/request.h"

#define PARAMS_BYTES 160

#define VOICE_MOVES (VOICE_POSITION | VOICE_VELOCITY | VOICE_DIRECTION | VOICE_GAIN | VOICE_PITCH)
#define LISTENER_MOVES (LISTENER_POSITION | LISTENER_VELOCITY | LISTENER_FORWARD | LISTENER_UP)
#define OR_NO_VOICE_MOVE(member, bit, ...) | (!((bit)&VOICE_MOVES) && IS_GIVEN(member))
#define OR_NO_LISTENER_MOVE(member, bit, ...) | (!((bit)&LISTENER_MOVES) && IS_GIVEN(member))

static bool may_publish(const struct ffsnd *ffsnd) {
	return atomic_load_explicit(&ffsnd->plays.receipt->moves, memory_order_acquire) ==
	       ffsnd->transport.messages;
}

static bool has_room(struct moves *moves) {
	const uint32_t size = MOVE_RING_SIZE * MOVE_RING_STEP;
	if (moves->head - moves->tail >= size) {
		moves->tail = moves->ring->tail;
	}
	return moves->head - moves->tail < size;
}

// Where to write the next move, or NULL if it has to be a call.
static ALWAYS_INLINE struct move *next_place(struct ffsnd *ffsnd) {
	struct moves *moves = &ffsnd->moves;
	bool is_usable = moves->ring && !ffsnd->batch.open && has_room(moves) &&
			 (moves->head != moves->published ||
			  (moves->ring->head & MOVE_RING_OPEN && may_publish(ffsnd)));
	return is_usable ? move_ring_at(moves->ring, moves->head) : NULL;
}

// One that is not valid goes as a call, so that the daemon says why.
static ALWAYS_INLINE bool accept_if_valid(struct moves *moves, const struct move *move) {
	bool is_valid = move_is_valid(move);
	moves->head += is_valid ? MOVE_RING_STEP : 0;
	return is_valid;
}

static inline unsigned take_vector(float to[3], const struct ffsnd_optional_vector *from,
				   unsigned bit) {
	to[0] = from->x, to[1] = from->y, to[2] = from->z;
	return from->given ? bit : 0;
}

bool moves_add_voice(struct ffsnd *ffsnd, int64_t voice,
		     const struct ffsnd_voice_options *options) {
	struct move *move;
	if (voice < 1 || voice > UINT32_MAX || !(options = OPTIONS_IF_VALID(ffsnd, options)) ||
	    options->at || options->ramp_ms != 0 || has_play_options(options) ||
	    (0 VOICE_PARAMS(OR_NO_VOICE_MOVE)) || !(move = next_place(ffsnd))) {
		return false;
	}
	move->voice = (uint32_t)voice;
	move->gain = options->gain.value;
	move->pitch = options->pitch.value;
	move->named = take_vector(move->position, &options->position, MOVE_POSITION) |
		      take_vector(move->velocity, &options->velocity, MOVE_VELOCITY) |
		      take_vector(move->direction, &options->direction, MOVE_DIRECTION) |
		      (options->gain.given ? MOVE_GAIN : 0) |
		      (options->pitch.given ? MOVE_PITCH : 0);
	return accept_if_valid(&ffsnd->moves, move);
}

// Only the daemon can tell whether `forward` or `up` alone is parallel to the other.
bool moves_add_listener(struct ffsnd *ffsnd, const struct ffsnd_listener_options *options) {
	struct move *move;
	if (!(options = OPTIONS_IF_VALID(ffsnd, options)) || options->at || options->ramp_ms != 0 ||
	    options->forward.given != options->up.given ||
	    (0 LISTENER_PARAMS(OR_NO_LISTENER_MOVE)) || !(move = next_place(ffsnd))) {
		return false;
	}
	move->voice = MOVE_LISTENER;
	move->named = take_vector(move->position, &options->position, MOVE_POSITION) |
		      take_vector(move->velocity, &options->velocity, MOVE_VELOCITY) |
		      take_vector(move->direction, &options->forward, MOVE_DIRECTION) |
		      take_vector(move->up, &options->up, MOVE_DIRECTION);
	if (!accept_if_valid(&ffsnd->moves, move)) {
		return false;
	}
	move_merge(&ffsnd->moves.listener, move);
	return true;
}

// Room for a move's parameters, on the caller's stack.
#define STACK_BUFFER (&(struct buffer){.data = (uint8_t[PARAMS_BYTES]){0}, .room = PARAMS_BYTES})

// The call that does the same. Its parameters are in the buffer.
static struct call call_of(const struct move *move, struct buffer *buffer) {
	struct container map = map_begin(buffer);
	bool is_voice = move->voice != MOVE_LISTENER;
	if (is_voice) {
		pack_int(map_add(&map, "voice"), move->voice);
	}
	if (move->named & MOVE_GAIN) {
		pack_float(map_add(&map, "gain"), move->gain);
	}
	if (move->named & MOVE_PITCH) {
		pack_float(map_add(&map, "pitch"), move->pitch);
	}
	if (move->named & MOVE_POSITION) {
		pack_vector(map_add(&map, "position"), move->position);
	}
	if (move->named & MOVE_VELOCITY) {
		pack_vector(map_add(&map, "velocity"), move->velocity);
	}
	if (move->named & MOVE_DIRECTION) {
		pack_vector(map_add(&map, is_voice ? "direction" : "forward"), move->direction);
		if (!is_voice) {
			pack_vector(map_add(&map, "up"), move->up);
		}
	}
	return (struct call){is_voice ? METHOD_VOICE_SET : METHOD_LISTENER_SET,
			     .params = buffer_value(buffer)};
}

// The move is then empty, but keeps its voice.
static void journal_move(struct ffsnd *ffsnd, struct move *move) {
	if (move->named) {
		struct call call = call_of(move, STACK_BUFFER);
		notes_take_call(sharing_note(ffsnd, 0), &call);
		if (!ffsnd->forgets_sets) {
			journal_add(&ffsnd->journal, &call, VERDICT_DONE, NULL);
		}
		move->named = 0;
	}
}

void moves_journal(struct ffsnd *ffsnd) {
	struct moves *moves = &ffsnd->moves;
	for (; moves->kept_count; moves->kept_count--) {
		struct kept_move *kept = &moves->kept[moves->kept_places[moves->kept_count - 1]];
		journal_move(ffsnd, &kept->move);
		kept->is_listed = false;
	}
}

static void keep(struct ffsnd *ffsnd, const struct move *move) {
	struct moves *moves = &ffsnd->moves;
	struct kept_move *kept = &moves->kept[move->voice % MOVES_KEPT];
	if (!kept->is_listed) {
		kept->is_listed = true;
		moves->kept_places[moves->kept_count++] = move->voice % MOVES_KEPT;
	}
	if (kept->move.voice != move->voice) {
		journal_move(ffsnd, &kept->move);
		kept->move.voice = move->voice;
	}
	move_merge(&kept->move, move);
	// A voice's estimated position depends on when its pitch changed.
	if (move->named & MOVE_PITCH) {
		journal_move(ffsnd, &kept->move);
	}
}

// False if the ring has been closed. The listener's values go first, so that a trace which opens
// meanwhile cannot lack them.
static bool publish(struct moves *moves) {
	uint32_t open = moves->published | MOVE_RING_OPEN;
	if (moves->listener.named && moves->ring->head == open) {
		move_merge(&moves->ring->listener, &moves->listener);
		moves->ring->listener_named |= moves->listener.named;
	}
	moves->listener.named = 0;
	return atomic_compare_exchange_strong(&moves->ring->head, &open,
					      moves->head | MOVE_RING_OPEN);
}

void moves_flush(struct ffsnd *ffsnd) {
	struct moves *moves = &ffsnd->moves;
	if (moves->head == moves->published) {
		return;
	}
	if (!may_publish(ffsnd) || !publish(moves)) {
		moves_queue(ffsnd);
		return;
	}
	for (; moves->published != moves->head; moves->published += MOVE_RING_STEP) {
		const struct move *move = move_ring_at(moves->ring, moves->published);
		if (!ffsnd->forgets_sets || move->named & MOVE_PITCH) {
			keep(ffsnd, move);
		}
	}
	// A call that is scheduled may come between this move and the next.
	if (journal_count(&ffsnd->journal) || !list_empty(&ffsnd->restore.queue)) {
		moves_journal(ffsnd);
	}
}

void moves_queue(struct ffsnd *ffsnd) {
	struct moves *moves = &ffsnd->moves;
	for (uint32_t next = moves->published; next != moves->head; next += MOVE_RING_STEP) {
		struct call call = call_of(move_ring_at(moves->ring, next), STACK_BUFFER);
		submit_accepted(ffsnd, &call, method_names[call.method]);
	}
	moves->head = moves->published;
	moves->listener.named = 0;
}
