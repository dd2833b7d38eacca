// eax_run() with AVX-512.
#include "dsp/eax_block.h"

void eax_run_avx512(struct eax *eax, plane in[2], plane out[EAX_OUTPUTS], unsigned wanted) {
	eax_block(eax, in, out, wanted);
}
