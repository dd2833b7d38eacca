// The kernels of fir.h with AVX-512.
#include "dsp/fir_kernels.h"

const struct fir_kernels fir_avx512 = {append, transform, convolve, drain};
