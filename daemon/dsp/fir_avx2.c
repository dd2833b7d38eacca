// The kernels of fir.h with AVX2 and FMA.
#include "dsp/fir_kernels.h"

const struct fir_kernels fir_avx2 = {append, transform, convolve, drain};
