// The stream.* methods.
#ifndef FFSND_METHODS_STREAM_H
#define FFSND_METHODS_STREAM_H

#include "protocol/pack.h"
#include "server/state/stream.h"

// From the parameters `format`, `rate` and `channels`.
struct pcm_layout stream_layout_of(const struct args *args);
// Writes the fields of sound.info into a map that is open.
void stream_pack_shape(const struct sound *sound, struct pack *result);

#endif
