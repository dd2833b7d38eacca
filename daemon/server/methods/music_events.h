// What clients are told of music: its events and its status.
#ifndef FFSND_METHODS_MUSIC_EVENTS_H
#define FFSND_METHODS_MUSIC_EVENTS_H

#include "protocol/pack.h"
#include "server/state/track.h"

// The hooks of a track.
void music_tell_warning(struct call *call, const struct player *player);
void music_tell_notice(const struct track *track, const struct mix_notice *notice);
void music_tell_ending(const struct track *track, const struct mix_command *start, bool is_pending);

// Writes the fields of music.status into a map that is open.
// `member` is any client of the partition that the channel is in.
void music_pack_status(struct pack *pack, const struct client *member, unsigned channel,
		       const struct music_report *report);

#endif
