// Which track or music channel a call means, by what its client has started and the mixer has
// reported.
#ifndef FFSND_STATE_CHANNELS_H
#define FFSND_STATE_CHANNELS_H

#include "server/state/track.h"

// What the client last started on a channel, unless it has stopped it since or it has ended.
struct track *channel_last_started(const struct client *client, unsigned channel);
// What a command of the call's would find under that id, or with 0 on the channel; or NULL.
struct track *channel_target(struct call *call, unsigned channel, uint32_t id);
// Whether a set finds the track, playing or waiting. `serial` is from when the set was made.
bool channel_reaches(const struct track *track, const struct client *client,
		     const struct mix_music_change *set, uint64_t serial);
// The channel that a crossfade would start on.
unsigned channel_for_crossfade(struct call *call);

#endif
