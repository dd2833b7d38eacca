// Commands that wait for a beat, a bar or the end of their client's music, other than starts of
// music, which follow a channel (cued_starts.h). Each is listed with the start that it follows.
#ifndef FFSND_SOURCES_FOLLOWERS_H
#define FFSND_SOURCES_FOLLOWERS_H

#include "mixer/state/state.h"

// For a command that is due. True if it now waits for its cue, false if it is to be applied.
bool followers_add(struct mixer *mixer, struct mix_command *command);
// A track reaches a cue on `frame`: schedules the commands that wait for it.
void followers_trigger(struct mixer *mixer, const struct source *lead, enum mix_cue cue,
		       uint64_t frame);

#endif
