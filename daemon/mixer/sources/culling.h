// Voices that cannot be heard leave the render loop, and so cost nothing for each block.
//
// A culled voice runs at a steady pitch, so its place follows from the clock and its ending is
// scheduled ahead. Whatever may make it heard, or changes its pace, brings it back first. Only
// commands and blocks decide that, never a query, so the same commands still give the same bytes.
#ifndef FFSND_SOURCES_CULLING_H
#define FFSND_SOURCES_CULLING_H

#include "mixer/state/state.h"

// For a source that reached no plane in the block that was just mixed. Culls it if that will last.
void culling_try(struct mixer *mixer, struct source *source);
// Brings the playhead of a source up to the horizon if it is culled, and leaves it culled.
void culling_catch_up(const struct mixer *mixer, struct source *source);
// For a culled voice. It is mixed again from the horizon on, unless it ends before that.
void culling_restore(struct mixer *mixer, struct source *source);
// For a culled point that has jumped to a new position.
void culling_follow_point(struct mixer *mixer, struct source *source);
// After a change of the client's listener.
void culling_follow_listener(struct mixer *mixer, struct mix_client *client,
			     struct listener_move move);
// Before each block: restores the voices whose buses or volumes are changing.
void culling_follow_buses(struct mixer *mixer);

// Call it before any change to a source.
static inline void culling_end(struct mixer *mixer, struct source *source) {
	if (source->state == SOURCE_CULLED) {
		culling_restore(mixer, source);
	}
}

#endif
