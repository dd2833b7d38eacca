// The music commands: which channel a track takes, and what becomes of the track that was there.
#ifndef FFSND_COMMANDS_MUSIC_CHANNELS_H
#define FFSND_COMMANDS_MUSIC_CHANNELS_H

#include "mixer/state/state.h"

void music_channels_play(struct mixer *mixer, struct mix_command *start);
// Gives a source the track of its start.
void music_channels_supply(struct mixer *mixer, struct source *source);
// A set, a stop or a branch.
void music_channels_change(struct mixer *mixer, const struct mix_command *command);
void music_channels_seek(struct mixer *mixer, struct mix_command *seek);
// Forgets that a client's music has played to its end.
void music_channels_forget(struct mixer *mixer, const struct mix_client *client);

#endif
