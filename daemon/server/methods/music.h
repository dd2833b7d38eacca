// The music methods, and what clients are told of music.
#ifndef FFSND_SERVER_MUSIC_H
#define FFSND_SERVER_MUSIC_H

#include "server/state/track.h"

void music_tell_notice(const struct track *track, const struct mix_notice *notice);
void music_tell_ending(const struct track *track, const struct mix_command *start);
// Writes the fields of music.status into a map that is open.
void music_pack_status(struct pack *pack, struct server *server, unsigned channel,
		       const struct music_report *report);

#endif
