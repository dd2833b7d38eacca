// The kernels of fir.h for any processor.
#include "dsp/fir_kernels.h"

const struct fir_kernels fir_scalar = {append, transform, convolve, drain};
