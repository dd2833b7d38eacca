// Ties a track's MIDI streams to its source: to its position and gain, and to its stops and pauses.
// All of these do nothing for a track that has none.
#ifndef FFSND_SOURCES_MIDI_SOURCE_H
#define FFSND_SOURCES_MIDI_SOURCE_H

#include "mixer/state/state.h"

void midi_source_attach(struct mixer *mixer, const struct source *source);
void midi_source_close(struct mixer *mixer, const struct source *source);
bool midi_source_must_wait(const struct source *source);
// Before its stems are mixed. With `waits` they do not move in this block.
void midi_source_enter_block(struct mixer *mixer, const struct source *source, bool waits);
// After a stop or a pause. One without a fade lets go of the notes on this very frame.
void midi_source_review(struct mixer *mixer, const struct source *source);

#endif
