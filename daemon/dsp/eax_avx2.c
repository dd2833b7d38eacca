// eax_run() with AVX2 and FMA.
#include "dsp/eax_block.h"

void eax_run_avx2(struct eax *eax, plane in[2], plane out[EAX_OUTPUTS], unsigned wanted) {
	eax_block(eax, in, out, wanted);
}
