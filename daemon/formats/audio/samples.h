// Decodes a stream that holds samples and nothing else, such as the data chunk of a WAV file.
#ifndef FFSND_SAMPLES_H
#define FFSND_SAMPLES_H

#include "formats/audio/codec.h"
#include "formats/audio/wave.h"

bool samples_open(struct decoder *decoder, const struct wave_format *format, struct fault *fault);
// Applies a header's count of frames, after opening. It may take off the padding of the last block.
// A count that is further out is a writer's mistake, and gets a warning.
void samples_trim(struct decoder *decoder, const struct wave_format *format, uint64_t claimed);
// As decoder_plain_samples().
const uint8_t *samples_in_memory(const struct decoder *decoder, enum pcm_format *format);

#endif
