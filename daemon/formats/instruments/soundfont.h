// Parses SoundFont 2, and SF3, whose samples are Ogg Vorbis. What makes no sense is left out, with
// a warning.
#ifndef FFSND_SOUNDFONT_H
#define FFSND_SOUNDFONT_H

#include "formats/instruments/font.h"

// `bytes` must last as long as the font, with room for FONT_SAMPLE_MARGIN frames after `size`. They
// may be changed.
bool soundfont_parse(struct font *font, uint8_t *bytes, size_t size, struct fault *fault);

#endif
