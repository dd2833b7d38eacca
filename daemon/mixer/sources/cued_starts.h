// Starts of music that wait for a beat, a bar or the end of another track.
#ifndef FFSND_SOURCES_CUED_STARTS_H
#define FFSND_SOURCES_CUED_STARTS_H

#include "mixer/state/state.h"

// The channel whose track a start replaces or fades out.
static inline unsigned outgoing_channel(const struct mix_music_play *play) {
	return play->crossfade ? !play->channel : play->channel;
}

// True if the start has `on`, and there is a track to give it that cue.
bool cued_start_must_wait(struct mixer *mixer, const struct mix_command *start);
// A channel's track reaches a cue on `frame`: schedules the starts that wait for it.
void cued_starts_trigger(struct mixer *mixer, const struct source *lead, enum mix_cue cue,
			 uint64_t frame);
// Schedules the starts whose cue can no longer come.
void cued_starts_review(struct mixer *mixer);

#endif
