// MUS, the scores of Doom and the other games on the DMX sound library.
#ifndef FFSND_MUS_H
#define FFSND_MUS_H

#include "formats/score/score_builder.h"

#define MUS_SIGNATURE "MUS\x1a"

bool mus_parse(struct score_builder *builder, struct reader file);

#endif
