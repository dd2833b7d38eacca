// GSM 06.10, through libsndfile.
#ifndef FFSND_GSM_H
#define FFSND_GSM_H

#include "formats/audio/codec.h"

#define GSM_BLOCK_FRAMES_MAX 320

// The decoder's stream holds only samples, and its rate and channels are set. A WAV file packs two
// GSM frames into 65 bytes; others give each 33.
bool gsm_open(struct decoder *decoder, bool is_wav, struct fault *fault);

#endif
