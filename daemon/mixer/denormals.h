// Makes the processor flush denormal numbers to zero while mixing. Decaying filters and fades reach
// them, and arithmetic on them is slow.
#ifndef FFSND_DENORMALS_H
#define FFSND_DENORMALS_H

#include <stdint.h>

#if defined(__x86_64__)
#include <pmmintrin.h>

#define FLOAT_MODE_FLUSH (_MM_FLUSH_ZERO_ON | _MM_DENORMALS_ZERO_ON)

static inline uint64_t float_mode(void) {
	return _mm_getcsr();
}

static inline void float_mode_set(uint64_t mode) {
	_mm_setcsr((unsigned)mode);
}
#elif defined(__aarch64__)
#define FLOAT_MODE_FLUSH (UINT64_C(1) << 24)

static inline uint64_t float_mode(void) {
	uint64_t mode;
	__asm__ volatile("mrs %0, fpcr" : "=r"(mode));
	return mode;
}

static inline void float_mode_set(uint64_t mode) {
	__asm__ volatile("msr fpcr, %0" : : "r"(mode));
}
#else
#define FLOAT_MODE_FLUSH 0

static inline uint64_t float_mode(void) {
	return 0;
}

static inline void float_mode_set(uint64_t mode) {
	(void)mode;
}
#endif

// Gives the previous mode, for float_mode_set().
static inline uint64_t denormals_flush(void) {
	uint64_t mode = float_mode();
	float_mode_set(mode | FLOAT_MODE_FLUSH);
	return mode;
}

#endif
