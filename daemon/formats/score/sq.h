// The PlayStation 2's .sq sequences.
#ifndef FFSND_SQ_H
#define FFSND_SQ_H

#include "formats/score/score_builder.h"

bool sq_parse(struct score_builder *builder, struct reader file, unsigned sequence);

#endif
