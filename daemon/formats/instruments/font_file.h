// Loads an instrument bank: SF2, SF3 or DLS, recognised by its content.
#ifndef FFSND_FONT_FILE_H
#define FFSND_FONT_FILE_H

#include "formats/input.h"
#include "formats/instruments/font.h"

// The font keeps nothing of `input`. On failure there is nothing to free, and the message does not
// name the file.
bool font_load(struct font *font, const struct input *input, struct budget *budget,
	       struct fault *fault);

#endif
