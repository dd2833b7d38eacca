// The instruments that a game names for MIDI.
#ifndef FFSND_SDL_MIXER_FONTS_H
#define FFSND_SDL_MIXER_FONTS_H

#include <stdbool.h>

// The font to play on, to be freed; NULL for the daemon's own. Call it without the state lock.
char *fonts_choose(void);
// Whether it is for the OPL or the PS2. Takes NULL.
bool fonts_is_chip_bank(const char *path);

#endif
