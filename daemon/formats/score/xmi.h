// Parses the Extended MIDI (XMI) files of the Miles Audio Interface Library.
#ifndef FFSND_XMI_H
#define FFSND_XMI_H

#include "formats/score/score_builder.h"

// Also sets the score's format and its count of sequences.
bool xmi_parse(struct score_builder *builder, struct reader file, struct score_options options);

#endif
