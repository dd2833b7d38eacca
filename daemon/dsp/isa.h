// The instruction set that kernels run on. Plain C is the reference for the others.
//
// A kernel's variants live in NOUN_avx2.c, NOUN_avx512.c and NOUN_neon.c, each in its own list in
// meson.build. The first two exist only where HAVE_AVX2 is 1, and the last where HAVE_NEON is.
// Where only the width differs, the variants share one source, written on the type of vec.h.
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
	ISA_AVX2,   // with FMA
	ISA_AVX512, // and AVX2, for the kernels that have no variant of this width
	ISA_NEON,
	ISA_COUNT,
};

// A property of the process, not of a mixer. It is ISA_SCALAR until isa_choose() is called.
extern enum isa isa_current;

// Takes the value of FFSND_ISA: a name, or NULL or "" for the best that this processor has.
// Call it before any thread starts.
bool isa_choose(const char *name, struct fault *fault);
bool isa_available(enum isa isa);
const char *isa_name(enum isa isa);

#endif
