// Moves a voice to another place in its sound, with a crossfade from the old one.
#ifndef FFSND_SOURCES_SEEK_H
#define FFSND_SOURCES_SEEK_H

#include "mixer/state/state.h"

// The frame of its sound that an offset means to a playhead.
uint64_t seek_frame_of(const struct mixer *mixer, const struct playhead *head,
		       struct sound_offset offset);
// For a voice that has its sound, which is no stream. It is heard from the next block.
void seek_voice(struct mixer *mixer, struct source *source, struct sound_offset offset);
// Plays a whole block of a voice that has `seeks`, in place of playhead_read().
void seek_read(const struct mixer *mixer, struct source *source, float planes[][MIX_BLOCK]);

#endif
