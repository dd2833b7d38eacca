// Parses DirectMusic segments that hold their own notes, as opposed to those that use a style.
#ifndef FFSND_SEGMENT_H
#define FFSND_SEGMENT_H

#include "formats/score/score_builder.h"

// Also sets the score's format and its count of sequences.
bool segment_parse(struct score_builder *builder, struct reader file);

#endif
