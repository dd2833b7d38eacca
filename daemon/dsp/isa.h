// The instruction set that kernels run on. Plain C is the reference for the others.
//
// A kernel's variants live in NOUN_avx2.c and NOUN_neon.c, listed in meson.build under
// avx2_sources and neon_sources. They exist only where HAVE_AVX2 or HAVE_NEON is 1.
#ifndef FFSND_ISA_H
#define FFSND_ISA_H

#include "common/fault.h"

#ifdef __x86_64__
#define HAVE_AVX2 1
#else
#define HAVE_AVX2 0
#endif

#ifdef __aarch64__
#define HAVE_NEON 1
#else
#define HAVE_NEON 0
#endif

enum isa {
	ISA_SCALAR,
	ISA_AVX2, // with FMA
	ISA_NEON,
	ISA_COUNT,
};

// ISA_SCALAR until isa_choose() is called.
extern enum isa isa_current;

// Takes the value of FFSND_ISA: a name, or NULL or "" for the best that this processor has.
// Call it before any thread starts.
bool isa_choose(const char *name, struct fault *fault);
bool isa_available(enum isa isa);
const char *isa_name(enum isa isa);

#endif
