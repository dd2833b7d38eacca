#include "dsp/isa.h"

#include <string.h>

enum isa isa_current = ISA_SCALAR;

const char *isa_name(enum isa isa) {
	static const char *const names[ISA_COUNT] = {"scalar", "avx2", "avx512", "neon"};
	return names[isa];
}

bool isa_available(enum isa isa) {
#if HAVE_AVX2
	bool has_avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
	if (isa == ISA_AVX2) {
		return has_avx2;
	}
	// Asking for VBMI2 leaves out the first AVX-512 processors, which slow their clock for it.
	if (isa == ISA_AVX512) {
		return has_avx2 && __builtin_cpu_supports("avx512bw") &&
		       __builtin_cpu_supports("avx512vbmi2");
	}
#endif
	return isa == ISA_SCALAR || (HAVE_NEON && isa == ISA_NEON);
}

bool isa_choose(const char *name, struct fault *fault) {
	bool any = !name || !*name;
	for (int isa = ISA_COUNT - 1; isa >= 0; isa--) {
		if (any ? !isa_available(isa) : strcmp(name, isa_name(isa)) != 0) {
			continue;
		}
		if (!isa_available(isa)) {
			return fault_set(fault, FAULT_UNSUPPORTED,
					 "FFSND_ISA: this processor has no %s", name);
		}
		isa_current = isa;
		return true;
	}
	return fault_set(fault, FAULT_BAD_ARGUMENT,
			 "FFSND_ISA: expected scalar, avx2, avx512 or neon, not \"%s\"", name);
}
