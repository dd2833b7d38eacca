// Recognises the format of a score file, and parses it.
#ifndef FFSND_SCORE_FILE_H
#define FFSND_SCORE_FILE_H

#include "formats/score/score.h"

#define SCORE_HEAD_SIZE 4096 // a score's header must lie within this much of its file

// Whether a file that begins with these bytes is a score.
bool score_recognise(const uint8_t *head, size_t size);
// Whether it is an RMI file, which its instrument bank may make larger than SCORE_FILE_MAX.
bool score_may_embed_bank(const uint8_t *head, size_t size);
// The score keeps nothing of `bytes`. On failure there is nothing to free.
bool score_parse(struct score *score, const uint8_t *bytes, size_t size,
		 struct score_options options, struct budget *budget, struct fault *fault);

#endif
