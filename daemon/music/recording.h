// A stem that streams a recording from its file.
#ifndef FFSND_RECORDING_H
#define FFSND_RECORDING_H

#include "formats/input.h"
#include "music/stem.h"

// `input` must outlive the stem.
struct stem *recording_open(const struct input *input, struct loop_request loop,
			    struct fault *fault);

#endif
