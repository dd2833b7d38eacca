// The sets that a game makes in every frame, passed through shared memory straight to the audio
// thread. They cost no system call and wake nobody. Private, as protocol/shared.h is.
//
// A move does exactly what its voice.set or listener.set would. To keep the order of calls, the
// library publishes moves only while the receipt's `moves` covers all that it has sent, and the
// mixer takes them before any later command. At other times the same sets go by the socket.
#ifndef FFSND_MOVES_H
#define FFSND_MOVES_H

#include <stdalign.h>
#include <stdatomic.h>
#include <string.h>

#include "common/directions.h"
#include "common/util.h"
#include "protocol/params.h"
#include "protocol/table.h"

#define MOVE_RING_SIZE 2048
#define MOVE_LISTENER 0 // in place of a voice's id

enum {
	MOVE_POSITION = 1 << 0,
	MOVE_VELOCITY = 1 << 1,
	MOVE_DIRECTION = 1 << 2, // of the listener: `forward` and `up` together
	MOVE_GAIN = 1 << 3,      // the last two only for a voice
	MOVE_PITCH = 1 << 4,
};

struct move {
	uint32_t voice, named;
	float position[3], velocity[3], direction[3], up[3];
	float gain, pitch;
};

// The daemon clears this bit of `head` while commands are traced or monitored. It shares a word
// with the count, so that a move is either published before that or not at all.
#define MOVE_RING_OPEN 1U
#define MOVE_RING_STEP 2U // `head` and `tail` count moves in these

struct move_ring {
	alignas(64) _Atomic uint32_t head;
	alignas(64) _Atomic uint32_t tail; // the mixer's; never read back
	// The listener's last values, for the control thread, which takes the bits that it has
	// seen.
	alignas(64) _Atomic uint32_t listener_named;
	struct move listener;
	alignas(64) struct move moves[MOVE_RING_SIZE];
};

static_assert(sizeof(struct move) == 64 && sizeof(struct move_ring) == 131328,
	      "a change of layout needs a new SHARED_VERSION");

static inline struct move *move_ring_at(struct move_ring *ring, uint32_t position) {
	return &ring->moves[position / MOVE_RING_STEP % MOVE_RING_SIZE];
}

// For the daemon, which must check and use the same bytes while the client may be changing them.
static inline struct move move_copy(const struct move *shared) {
	struct move move = *shared;
	atomic_signal_fence(memory_order_seq_cst);
	return move;
}

// Copies the values that `later` names.
static inline void move_merge(struct move *move, const struct move *later) {
	move->named |= later->named;
	if (later->named & MOVE_POSITION) {
		memcpy(move->position, later->position, sizeof(move->position));
	}
	if (later->named & MOVE_VELOCITY) {
		memcpy(move->velocity, later->velocity, sizeof(move->velocity));
	}
	if (later->named & MOVE_DIRECTION) {
		memcpy(move->direction, later->direction, sizeof(move->direction));
		memcpy(move->up, later->up, sizeof(move->up));
	}
	move->gain = later->named & MOVE_GAIN ? later->gain : move->gain;
	move->pitch = later->named & MOVE_PITCH ? later->pitch : move->pitch;
}

// NaN is in no range.
static ALWAYS_INLINE bool number_is_in(float number, const struct param *row) {
	return number >= row->min && number <= row->max;
}

static ALWAYS_INLINE bool vector_is_in(const float vector[3], const struct param *row) {
	return number_is_in(vector[0], row) && number_is_in(vector[1], row) &&
	       number_is_in(vector[2], row) &&
	       (!(row->flags & PARAM_NONZERO) || vector[0] != 0 || vector[1] != 0 ||
		vector[2] != 0);
}

// Whether the same set would be accepted as a call.
static ALWAYS_INLINE bool move_is_valid(const struct move *move) {
	static const struct param voice[] = {VOICE_PARAMS(AS_PARAM)};
	static const struct param listener[] = {LISTENER_PARAMS(AS_PARAM)};
#define LACKS(bit) !(move->named & (bit))
	if (move->voice == MOVE_LISTENER) {
		return LACKS(MOVE_GAIN | MOVE_PITCH) &&
		       (LACKS(MOVE_POSITION) ||
			vector_is_in(move->position, &listener[LISTENER_POSITION_INDEX])) &&
		       (LACKS(MOVE_VELOCITY) ||
			vector_is_in(move->velocity, &listener[LISTENER_VELOCITY_INDEX])) &&
		       (LACKS(MOVE_DIRECTION) ||
			(vector_is_in(move->direction, &listener[LISTENER_FORWARD_INDEX]) &&
			 vector_is_in(move->up, &listener[LISTENER_UP_INDEX]) &&
			 !directions_are_parallel(move->direction, move->up)));
	}
	return (LACKS(MOVE_POSITION) ||
		vector_is_in(move->position, &voice[VOICE_POSITION_INDEX])) &&
	       (LACKS(MOVE_VELOCITY) ||
		vector_is_in(move->velocity, &voice[VOICE_VELOCITY_INDEX])) &&
	       (LACKS(MOVE_DIRECTION) ||
		vector_is_in(move->direction, &voice[VOICE_DIRECTION_INDEX])) &&
	       (LACKS(MOVE_GAIN) || number_is_in(move->gain, &voice[VOICE_GAIN_INDEX])) &&
	       (LACKS(MOVE_PITCH) || number_is_in(move->pitch, &voice[VOICE_PITCH_INDEX]));
#undef LACKS
}

// These two give a move as params_read() would give its call.

static inline void move_read_voice(const struct move *move, struct voice_params *params) {
	params->named = (move->named & MOVE_POSITION ? VOICE_POSITION | VOICE_PLACEMENT : 0) |
			(move->named & MOVE_VELOCITY ? VOICE_VELOCITY : 0) |
			(move->named & MOVE_DIRECTION ? VOICE_DIRECTION : 0) |
			(move->named & MOVE_GAIN ? VOICE_GAIN : 0) |
			(move->named & MOVE_PITCH ? VOICE_PITCH : 0);
	params->placement = PLACED_BY_POSITION;
	memcpy(params->position, move->position, sizeof(move->position));
	memcpy(params->velocity, move->velocity, sizeof(move->velocity));
	memcpy(params->direction, move->direction, sizeof(move->direction));
	params->gain = move->gain;
	params->pitch = move->pitch;
}

static inline void move_read_listener(const struct move *move, struct listener_params *params) {
	params->named = (move->named & MOVE_POSITION ? LISTENER_POSITION : 0) |
			(move->named & MOVE_VELOCITY ? LISTENER_VELOCITY : 0) |
			(move->named & MOVE_DIRECTION ? LISTENER_FORWARD | LISTENER_UP : 0);
	memcpy(params->position, move->position, sizeof(move->position));
	memcpy(params->velocity, move->velocity, sizeof(move->velocity));
	memcpy(params->forward, move->direction, sizeof(move->direction));
	memcpy(params->up, move->up, sizeof(move->up));
}

#endif
