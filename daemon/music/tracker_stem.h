// A stem that plays one song of a tracker's file.
#ifndef FFSND_TRACKER_STEM_H
#define FFSND_TRACKER_STEM_H

#include "formats/input.h"
#include "music/stem.h"

// Keeps nothing of `input`.
struct stem *tracker_stem_open(const struct input *input, unsigned index, struct fault *fault);

#endif
