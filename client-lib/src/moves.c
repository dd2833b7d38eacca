#include "client-lib/src/moves.h"

#include "client-lib/src/handle.h"

#define PARAMS_BYTES 160 // enough for a move's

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

bool moves_add(struct ffsnd *ffsnd, const struct move *move) {
	struct moves *moves = &ffsnd->moves;
	struct move_ring *ring = moves->ring;
	if (!ring || ffsnd->batch.open || !move_is_valid(move) || !has_room(moves)) {
		return false;
	}
	if (moves->head == moves->published && !(ring->head & MOVE_RING_OPEN && may_publish(ffsnd))) {
		return false;
	}
	*move_ring_at(ring, moves->head) = *move;
	moves->head += MOVE_RING_STEP;
	if (move->voice == MOVE_LISTENER) {
		move_merge(&ring->listener, move);
		ring->listener_named |= move->named;
	}
	return true;
}

static void pack_vector(struct container *map, const char *key, const float vector[3]) {
	pack_array(map_add(map, key), 3);
	for (int i = 0; i < 3; i++) {
		pack_float(map->buffer, vector[i]);
	}
}

// The call that does the same. Its parameters are in `bytes`.
static struct call call_of(const struct move *move, uint8_t bytes[PARAMS_BYTES]) {
	struct buffer buffer = {.data = bytes, .room = PARAMS_BYTES};
	struct container map = map_begin(&buffer);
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
		pack_vector(&map, "position", move->position);
	}
	if (move->named & MOVE_VELOCITY) {
		pack_vector(&map, "velocity", move->velocity);
	}
	if (move->named & MOVE_DIRECTION) {
		pack_vector(&map, is_voice ? "direction" : "forward", move->direction);
		if (!is_voice) {
			pack_vector(&map, "up", move->up);
		}
	}
	return (struct call){is_voice ? METHOD_VOICE_SET : METHOD_LISTENER_SET,
			     .params = buffer_value(&buffer)};
}

// The move is then empty, but keeps its voice.
static void journal_move(struct ffsnd *ffsnd, struct move *move) {
	if (move->named) {
		uint8_t bytes[PARAMS_BYTES];
		struct call call = call_of(move, bytes);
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

void moves_flush(struct ffsnd *ffsnd) {
	struct moves *moves = &ffsnd->moves;
	if (moves->head == moves->published) {
		return;
	}
	uint32_t open = moves->published | MOVE_RING_OPEN;
	if (!may_publish(ffsnd) || !atomic_compare_exchange_strong(&moves->ring->head, &open,
								   moves->head | MOVE_RING_OPEN)) {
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
		uint8_t bytes[PARAMS_BYTES];
		struct call call = call_of(move_ring_at(moves->ring, next), bytes);
		submit_accepted(ffsnd, &call, method_names[call.method]);
	}
	moves->head = moves->published;
}
