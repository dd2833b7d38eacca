// Reads the data of a 32-bit Windows program by the addresses that it has when it runs.
#ifndef FFSND_EXE_H
#define FFSND_EXE_H

#include "formats/input.h"
#include "formats/reader.h"

#define EXE_SECTIONS_MAX 96 // as in Windows

struct exe {
	const struct input *input;
	unsigned section_count;
	struct exe_section {
		uint32_t address, size, offset;
	} sections[EXE_SECTIONS_MAX];
};

bool exe_open(struct exe *exe, const struct input *input, struct fault *fault);
// Reads into `bytes` as many of `size` as the section has. The reader has failed if none holds
// the address.
struct reader exe_read(const struct exe *exe, uint32_t address, uint8_t *bytes, size_t size,
		       struct fault *fault);

#endif
