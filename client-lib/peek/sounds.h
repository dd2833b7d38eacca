// What estimates need to know of each sound, from the game's calls and their answers.
#ifndef FFSND_PEEK_SOUNDS_H
#define FFSND_PEEK_SOUNDS_H

#include "client-lib/base/buffer.h"
#include "client-lib/base/call.h"
#include "client-lib/peek/id_table.h"

// Positions come from the game, so they are kept to where sums cannot overflow.
#define POSITION_MAX 0x1p53

struct sound_shape {
	uint64_t name;
	uint32_t rate;
	double first, frames, loop_start, loop_end; // `frames` is its end, or 0 if that is unknown
	size_t frame_size;                          // 0 unless it is a queue
	struct buffer lengths;                      // of a queue's buffers, each a double
};

// Names are kept as their hashes. 0 for none.
uint64_t hash_of_text(struct ffsnd_value bytes);
uint64_t hash_of(struct ffsnd_value name);

static inline double bounded(double number, double most) {
	return number > 0 ? (number < most ? number : most) : 0;
}

// Both ignore a call that says nothing of a sound.
void sounds_take_call(struct id_table *sounds, const struct call *call);
void sounds_take_answer(struct id_table *sounds, const struct call *call);
void sounds_free(struct id_table *sounds);

#endif
