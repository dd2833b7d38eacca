// An insert: the filter on one client's bus, and the buffer that its input is mixed into.
//
// A bus has a buffer only while its insert is in use, and the insert's output goes to the bus's
// parent. The buffer holds the reverb sends as well as the speakers, so a muffled bus has muffled
// reverb.
#ifndef FFSND_INSERT_H
#define FFSND_INSERT_H

#include "common/list.h"
#include "mixer/effects/effect.h"
#include "mixer/state/submix.h"

struct mix_client;

struct insert {
	alignas(64) plane buffer[PLANE_COUNT]; // all zeros between blocks
	struct submix input;                   // points into `buffer`
	struct submix *output;
	struct effect *effect;
	uint64_t switched_on; // the bus's parameters that are not off, or on their way there
	uint64_t settles_at;  // when all their ramps will have ended
	struct ramp level;    // of its output; 1 until its client leaves
	struct list link;     // in the mix block's, while it is in use
	struct mix_client *client;
	enum bus bus;
	uint32_t rank;
};

#define insert_of(pointer) CONTAINER_OF(pointer, struct insert, link)

// These two are for the control thread. NULL without memory.
struct insert *insert_create(struct mix_client *client, enum bus bus, unsigned rate);
void insert_destroy(struct insert *insert);

void insert_set(struct insert *insert, const struct bus_params *params,
		const struct change *change);
// Adds the block that starts on `frame` to the output, clears the buffer, and gives the planes that
// it added to.
plane_set insert_process(struct insert *insert, uint64_t frame);
bool insert_holds_audio(const struct insert *insert);

// True if silent blocks need not be processed.
static inline bool insert_is_idle(const struct insert *insert) {
	return insert->level.to > 0 && !insert_holds_audio(insert);
}

// True if taking it out of use on this frame would not be heard.
bool insert_has_finished(const struct insert *insert, uint64_t frame);

#endif
