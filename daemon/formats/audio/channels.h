// Maps the channels of a file to speakers. `count` is 1 to CHANNELS_MAX.
#ifndef FFSND_CHANNELS_H
#define FFSND_CHANNELS_H

#include "base/speakers.h"

// A WAVE channel mask. One that names too few speakers counts as absent.
struct channel_map channels_from_mask(unsigned count, uint32_t mask);
// The fixed order of Vorbis and Opus.
struct channel_map channels_of_vorbis(unsigned count);

#endif
