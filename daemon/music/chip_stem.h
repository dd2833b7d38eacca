// A stem that plays one song of NSF, SPC, VGM, GBS or their kin.
#ifndef FFSND_CHIP_STEM_H
#define FFSND_CHIP_STEM_H

#include "formats/input.h"
#include "music/stem.h"

// By its signature, even where the module is not installed. Any gzip file counts.
bool input_holds_chip(const struct input *input);
// Keeps nothing of `input` but its name.
struct stem *chip_stem_open(const struct input *input, unsigned index, struct fault *fault);
// Makes `form` that of another song, to be read. The stem cannot be played after this.
bool chip_stem_select(struct stem *stem, unsigned index, struct fault *fault);

#endif
