// Converts a score that was written for a Roland MT-32 to General MIDI.
#ifndef FFSND_MT32_H
#define FFSND_MT32_H

#include "formats/score/score_builder.h"

void mt32_convert(struct score_builder *builder);

#endif
