#include "dsp/eax_block.h"

#include "dsp/isa.h"

void eax_run(struct eax *eax, plane in[2], plane out[EAX_OUTPUTS], unsigned wanted) {
#if HAVE_AVX2
	if (isa_current != ISA_SCALAR) {
		(isa_current == ISA_AVX512 ? eax_run_avx512 : eax_run_avx2)(eax, in, out, wanted);
		return;
	}
#endif
	eax_block(eax, in, out, wanted);
}
