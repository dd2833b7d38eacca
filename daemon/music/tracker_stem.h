// A stem that plays one song of a tracker's file.
#ifndef FFSND_TRACKER_STEM_H
#define FFSND_TRACKER_STEM_H

#include "formats/input.h"
#include "music/stem.h"

// Keeps nothing of `input` but its name. A start `at_top` is quicker, and must not jump before
// TRACK_AHEAD_MS.
struct stem *tracker_stem_open(const struct input *input, unsigned index, bool at_top,
			       struct fault *fault);

#endif
