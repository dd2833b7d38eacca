// Recognises the format of a score file, and parses it.
#ifndef FFSND_SCORE_FILE_H
#define FFSND_SCORE_FILE_H

#include "formats/score/score.h"

#define SCORE_SIGNATURE_SIZE 12

// Whether a file that begins with these bytes is a score.
bool score_recognise(const uint8_t signature[SCORE_SIGNATURE_SIZE]);
// The score keeps nothing of `bytes`. On failure there is nothing to free.
bool score_parse(struct score *score, const uint8_t *bytes, size_t size,
		 struct score_options options, struct budget *budget, struct fault *fault);

#endif
