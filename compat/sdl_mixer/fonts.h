// The instruments that a game names for MIDI.
#ifndef FFSND_SDL_MIXER_FONTS_H
#define FFSND_SDL_MIXER_FONTS_H

#include <stdbool.h>

// The font to play on, to be freed; NULL for the daemon's own. Call it without the state lock.
char *fonts_choose(void);
// Takes NULL.
bool fonts_is_opl_bank(const char *path);

#endif
