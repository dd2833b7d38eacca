// One file in libgme. It lasts as long as the process, so nothing is freed.
#ifndef FFSND_EMULATOR_H
#define FFSND_EMULATOR_H

#include "chip/chip.h"
#include "chip/vgm.h"

struct emulator {
	struct Music_Emu *gme;
	struct chip_file file;
	struct vgm vgm; // if it has `bytes`
};

// Fills in `file`, with its fault on failure. The bytes are borrowed.
bool emulator_open(struct emulator *emulator, const uint8_t *bytes, size_t size);
bool emulator_start(struct emulator *emulator, struct chip_start start);
bool emulator_play(struct emulator *emulator, int16_t *stereo, unsigned frames);

#endif
