// An insert: an effect on one client's bus, and the buffer that the effect's input is mixed into.
//
// A bus has no buffer but those of its inserts, which form a chain that ends in the bus's parent.
// The buffer holds the reverb sends as well as the speakers, so a muffled bus has muffled reverb.
#ifndef FFSND_INSERT_H
#define FFSND_INSERT_H

#include "common/list.h"
#include "mixer/effects/effect.h"
#include "mixer/state/submix.h"

struct mix_command;

struct insert {
	alignas(64) plane buffer[PLANE_COUNT]; // all zeros between blocks
	struct submix input;                   // points into `buffer`
	struct submix *output;
	enum effect_kind kind;
	struct effect *effect;
	// The share of the input that goes through the effect; the rest bypasses it. Fading the
	// effect's input, not its output, keeps edges out of it and lets its tail ring out.
	struct ramp wet;
	float last_wet;    // where the last block ended, which a new ramp no longer tells
	struct ramp level; // of all its output; 1 until its client leaves
	struct list link;  // in the mix block's
	struct mix_command *command;
};

#define insert_of(pointer) CONTAINER_OF(pointer, struct insert, link)

// These two are for the control thread. An insert is lent to a mixer once. NULL without memory.
struct insert *insert_create(enum effect_kind kind, unsigned rate);
void insert_destroy(struct insert *insert);

// Adds the block that starts on `frame` to the output, clears the buffer, and gives the planes that
// it added to.
plane_set insert_process(struct insert *insert, uint64_t frame);
bool insert_holds_audio(const struct insert *insert);
// Over no frames, the change reaches the block that is being mixed too.
void insert_fade(struct insert *insert, float wet, uint64_t start, uint64_t frames);

static inline bool insert_is_being_removed(const struct insert *insert) {
	return insert->wet.to == 0 || insert->level.to == 0;
}

// True if silent blocks need not be processed.
static inline bool insert_is_idle(const struct insert *insert) {
	return insert->last_wet == 1 && !insert_is_being_removed(insert) &&
	       !insert_holds_audio(insert);
}

// True if taking it out of its chain on this frame would not be heard.
bool insert_has_finished(const struct insert *insert, uint64_t frame);

#endif
