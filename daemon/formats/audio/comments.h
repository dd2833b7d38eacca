// Vorbis comments, the tags of Vorbis, Opus and FLAC.
#ifndef FFSND_COMMENTS_H
#define FFSND_COMMENTS_H

#include "formats/audio/codec.h"

// Takes the tags, the loop and the channel mask from the block of comments in `block`. The
// decoder's rate and channels are set already. A damaged block gets a warning.
void comments_read(struct decoder *decoder, struct input block);

#endif
