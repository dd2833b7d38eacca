// Hundreds of voices do not fit in the cache, so this goes ahead of the one that is being mixed and
// asks for what the later ones need.
#ifndef FFSND_LOOKAHEAD_H
#define FFSND_LOOKAHEAD_H

#include "mixer/state/state.h"

#define SCOUT_SAMPLES_ABOVE 384 // sounds; fewer keep their samples in the cache
#define SCOUT_GROUP 8

struct scout {
	const struct list *end;
	const struct list *state;   // the next source whose state is to be fetched
	const struct list *samples; // the last whose samples have been
};

static inline struct scout scout_begin(const struct mixer *mixer) {
	const struct list *end = &mixer->sources;
	struct scout scout = {end, mixer->awake_count > CROWD ? end->next->next : end, end};
	if (mixer->awake_count > SCOUT_SAMPLES_ABOVE) {
		scout.samples = end->next;
		for (unsigned i = 0; i < 2 * SCOUT_GROUP; i++) {
			scout.state = scout.state->next;
		}
	}
	return scout;
}

static ALWAYS_INLINE void scout_state(const struct source *source, uint64_t block) {
	__builtin_prefetch(source->link.next, 1);
	prefetch(source->strands, offsetof(struct strand, lanes[0].gains[2]));
	if (block >= source->next_look) {
		prefetch(&source->deck, offsetof(struct source, controls.now.speakers) -
						offsetof(struct source, deck));
	}
}

// Call it for each source in turn. None of the later ones may leave the list meanwhile.
static ALWAYS_INLINE void scout_step(struct scout *scout, const struct list *link, uint64_t block) {
	if (scout->state == scout->end) {
		return;
	}
	scout_state(source_of(scout->state), block);
	scout->state = scout->state->next;
	if (link != scout->samples) {
		return;
	}
	// Each voice reads a page of its own. Asked for together, several are looked up at once.
	for (unsigned i = 0; i < SCOUT_GROUP; i++) {
		scout->samples = scout->samples->next;
		playhead_prefetch(&source_of(scout->samples)->strands[0].head);
	}
}

#endif
