// Keeps the clients' status tables up to date. See protocol/shared.h.
//
// Only the sources that have changed are written, once at the end of a run. A voice at a steady
// pitch costs nothing.
#ifndef FFSND_PUBLISH_H
#define FFSND_PUBLISH_H

#include "mixer/state/state.h"

// Its state, pitch or loop has changed.
static inline void publish_note_change(struct mixer *mixer, struct source *source) {
	if (source->client->table && list_empty(&source->changed_link)) {
		list_append(&mixer->changed_sources, &source->changed_link);
	}
}

// It goes on from where its playhead now is, after a start, a seek or a pause.
void publish_note_jump(struct mixer *mixer, struct source *source);
// Before it is retired.
void publish_ending(struct mixer *mixer, struct source *source);
// For a source that is not loading.
struct shared_status publish_status(const struct mixer *mixer, struct source *source);

void publish_changes(struct mixer *mixer);
void publish_timing(struct mixer *mixer, int64_t origin_ns, int64_t time_ns);

#endif
