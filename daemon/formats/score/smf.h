// Parses Standard MIDI files, bare or wrapped as RMI, with the loop conventions of games.
#ifndef FFSND_SMF_H
#define FFSND_SMF_H

#include "formats/score/score_builder.h"

// Also sets the score's format and its count of sequences.
bool smf_parse(struct score_builder *builder, struct reader file, unsigned sequence);

#endif
