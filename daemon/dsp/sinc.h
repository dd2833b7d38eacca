// Resampling filters for audio that has no prepared copies: music, streams and long sounds. They
// are one Kaiser-windowed sinc, stretched in quarter octaves. Band N passes nothing that would
// alias at steps up to 2^(N/4).
#ifndef FFSND_SINC_H
#define FFSND_SINC_H

#include "dsp/kernels.h"

#define SINC_TAPS 48 // before stretching
#define SINC_BANDS_PER_OCTAVE 4
#define SINC_OCTAVES 7 // 384 kHz at pitch 16, into 48 kHz
#define SINC_BANDS (SINC_OCTAVES * SINC_BANDS_PER_OCTAVE + 1)
#define SINC_TAPS_MAX (SINC_TAPS << SINC_OCTAVES)

// Fills the tables on its first call. They never change afterwards, and all mixers share them. For
// any thread but the audio thread.
void sinc_prepare(void);
// A row's tap number taps / 2 - 1 is the sample at or before the position.
const struct sinc *sinc_band(unsigned band);

#endif
