// Looks over a SoundFont before FluidSynth loads it, which would not say where a file is broken.
#ifndef FFSND_SOUNDFONT_H
#define FFSND_SOUNDFONT_H

#include "formats/input.h"

struct soundfont_outline {
	size_t memory;          // what loading it will take, roughly
	uint64_t tables_offset; // of its presets, instruments and sample headers
};

// Reads only the headers of its chunks. The messages do not name the file.
bool soundfont_outline(const struct input *input, struct soundfont_outline *outline,
		       struct fault *fault);

#endif
