// Reads a VGM file, and rewrites it for libgme: whole, with only the chips that libgme has, and
// beginning at any time. libgme itself seeks by emulating all that it skips.
#ifndef FFSND_VGM_H
#define FFSND_VGM_H

#include <stddef.h>
#include <stdint.h>

#include "common/fault.h"

#define VGM_RATE 44100

struct vgm {
	const uint8_t *bytes;
	size_t first, loop, end;    // offsets of commands; `loop` is 0 without one
	uint64_t length, loop_time; // at VGM_RATE
	uint32_t psg_clock, fm_clock;
	const char *warning; // or NULL
};

// The bytes are borrowed.
bool vgm_parse(struct vgm *vgm, const uint8_t *bytes, size_t size, struct fault *fault);
// A file that begins with the registers as they are at `time`, and plays on from there. The caller
// frees it. NULL if memory runs out.
uint8_t *vgm_rewrite(const struct vgm *vgm, uint64_t time, size_t *size);

#endif
