// Finds a lump in one of Doom's WAD archives.
#ifndef FFSND_WAD_H
#define FFSND_WAD_H

#include "formats/input.h"
#include "formats/reader.h"

bool wad_recognise(struct reader head);
// The last lump of that name, in any letter case, as a slice of `wad`.
bool wad_find_lump(const struct input *wad, const char *name, struct input *lump,
		   struct fault *fault);

#endif
