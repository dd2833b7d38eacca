// The ff8.* methods: the game's own units, turned into the general commands.
#ifndef FFSND_METHODS_H
#define FFSND_METHODS_H

#include "ff8/game.h"
#include "server/rpc/dispatch.h"

#define FF8_BANK "ff8"

extern const struct handler ff8_handlers[];

// What the client has opened. NULL with the fault set.
const struct ff8_game *ff8_game_of(struct call *call);
// The parameter `steps`, in frames.
uint64_t ff8_ramp_frames(const struct call *call, unsigned step_ms);

handler_function ff8_sfx_play, ff8_sfx_set, ff8_sfx_stop, ff8_sfx_master;
handler_function ff8_music_play, ff8_music_cross, ff8_music_volume, ff8_concert;

#endif
