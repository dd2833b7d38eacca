// Cache prefetching for the render loop. Hundreds of voices do not fit in the cache, so this runs
// ahead of the one that is being mixed and prefetches the state and samples of later ones.
#ifndef FFSND_LOOKAHEAD_H
#define FFSND_LOOKAHEAD_H

#include "mixer/state/state.h"

#define LOOKAHEAD_SAMPLES_ABOVE 384 // sounds; fewer keep their samples in the cache
#define LOOKAHEAD_GROUP 8

struct lookahead {
	const struct list *end;
	const struct list *state;   // the next source whose state is to be fetched
	const struct list *samples; // the last whose samples have been
};

static inline struct lookahead lookahead_begin(const struct mixer *mixer) {
	const struct list *end = &mixer->awake;
	struct lookahead lookahead = {
		end, mixer->awake_count > PREFETCH_ABOVE ? end->next->next : end, end};
	if (mixer->awake_count > LOOKAHEAD_SAMPLES_ABOVE) {
		lookahead.samples = end->next;
		for (unsigned i = 0; i < 2 * LOOKAHEAD_GROUP; i++) {
			lookahead.state = lookahead.state->next;
		}
	}
	return lookahead;
}

static ALWAYS_INLINE void lookahead_state(const struct source *source, uint64_t block_start) {
	__builtin_prefetch(source->mix_link.next, 1);
	prefetch(source->inputs, offsetof(struct source_input, gain_ramps[0].gains[2]));
	if (block_start >= source->next_update) {
		prefetch(&source->music, offsetof(struct source, controls.now.speakers) -
						 offsetof(struct source, music));
	}
}

// Call it for each source in turn. None of the later ones may leave the list meanwhile.
static ALWAYS_INLINE void lookahead_step(struct lookahead *lookahead, const struct list *link,
					 uint64_t block_start) {
	if (lookahead->state == lookahead->end) {
		return;
	}
	lookahead_state(awake_source_of(lookahead->state), block_start);
	lookahead->state = lookahead->state->next;
	if (link != lookahead->samples) {
		return;
	}
	// Each voice reads a page of its own. Prefetching several together overlaps their TLB
	// misses.
	for (unsigned i = 0; i < LOOKAHEAD_GROUP; i++) {
		lookahead->samples = lookahead->samples->next;
		playhead_prefetch(&awake_source_of(lookahead->samples)->inputs[0].head);
	}
}

#endif
