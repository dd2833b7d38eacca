#include "dsp/mix.h"

void mix_add(const float source[DSP_BLOCK], const struct mix_gain *targets, unsigned target_count) {
	kernels_current()->mix(source, targets, target_count);
}
