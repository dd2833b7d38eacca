// Sources that are set aside for the audio thread, which must not allocate.
//
// A pool is only address space at first. The control thread makes as much of it resident as the
// starts that it has lent can need, so a large pool costs nothing until it is used.
#ifndef FFSND_STATE_SOURCE_POOL_H
#define FFSND_STATE_SOURCE_POOL_H

#include "mixer/state/source_state.h"

struct source_pool {
	unsigned capacity;
	struct source *sources;
	struct source_input *inputs;
	struct voice_filters *filters; // these two for voices
	struct binaural *binaurals;
	struct music_source *music_sources; // or this for music
	void *mapping;                      // holds them all
	size_t size;

	unsigned resident; // the control thread's own
	unsigned made;     // sources that have ever been taken
	unsigned taken;
	struct list spares;
};

// These four are for the control thread. `pool` starts as zeros.
bool source_pool_init(struct source_pool *pool, unsigned capacity, bool for_music);
void source_pool_release(struct source_pool *pool);
// Chooses the size of its pages, for a pool of voices that may well mix this many at once.
void source_pool_expect(struct source_pool *pool, unsigned count);
// Makes sure that this many can be taken at once without a page fault.
void source_pool_prefault(struct source_pool *pool, uint64_t count);

// The pool must not be exhausted. Only the source's pointers to its parts hold anything.
struct source *source_pool_take(struct source_pool *pool);
void source_pool_put(struct source *source);

#endif
