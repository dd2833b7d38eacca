// What must hold of every decoder that opens, whatever its bytes.
#ifndef FFSND_TESTS_DECODING_H
#define FFSND_TESTS_DECODING_H

#include "formats/audio/decoder.h"

// Aborts if it does not hold. Closes the decoder, and takes NULL.
void check_decoder(struct decoder *decoder);

#endif
