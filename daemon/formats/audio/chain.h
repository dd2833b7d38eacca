// Plays recordings that follow each other in one file as one: the links of a chained Ogg, or files
// that were joined end to end. Later parts are converted to the first one's rate and channels.
#ifndef FFSND_CHAIN_H
#define FFSND_CHAIN_H

#include "formats/audio/codec.h"
#include "formats/audio/wave.h"

// Opens the first part of an input, and sets `rest` if another follows.
typedef struct decoder *part_opener(const struct input *input, const struct wave_format *format,
				    struct fault *fault);

// `first` is what `open` gave for `input` and `format`. It is taken over, even on failure.
struct decoder *chain_open(struct decoder *first, const struct input *input,
			   const struct wave_format *format, part_opener *open,
			   struct fault *fault);

#endif
