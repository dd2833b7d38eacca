// Parses a DLS instrument bank into the terms of SoundFont 2. A wave, region or instrument that
// makes no sense is left out, with a warning.
#ifndef FFSND_DLS_H
#define FFSND_DLS_H

#include "formats/instruments/font.h"
#include "formats/reader.h"

#define DLS_FILE_MAX (1 << 30)

// The font keeps nothing of the file's bytes.
bool dls_parse(struct font *font, struct reader file);

#endif
