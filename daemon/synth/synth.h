// The synthesiser: a module of its own, loaded at first use, because FluidSynth brings some sixty
// libraries with it. The module calls nothing in the daemon.
#ifndef FFSND_SYNTH_H
#define FFSND_SYNTH_H

#include "formats/instruments/dls.h"

#define SYNTH_SYMBOL "ffsnd_synth"
#define SYNTH_BLOCK 64 // frames; what is sent takes effect with the next block
#define SYNTH_RATE_MIN 44100
#define SYNTH_RATE_MAX 96000
#define SYNTH_BYTES (4 << 20) // roughly what one synthesiser takes
#define SYNTH_REASON_SIZE 256

// Any number of synthesisers may play one bank, each on a thread of its own.
struct synth_bank;
struct synth;

// Functions that give a pointer give NULL on failure.
struct synth_module {
	const char *version; // of ffsnd; it stays first, and the rest is not fixed between versions

	struct synth_bank *(*load_soundfont)(const char *path, char reason[SYNTH_REASON_SIZE]);
	// `dls` must outlive the bank.
	struct synth_bank *(*load_dls)(const struct dls *dls);
	void (*unload)(struct synth_bank *bank);

	struct synth *(*create)(struct synth_bank *bank, unsigned rate, unsigned channels);
	void (*destroy)(struct synth *synth);
	// Picks the instrument nearest to `patch`. After an XG reset banks are numbered XG's way.
	void (*select)(struct synth *synth, unsigned channel, struct patch patch, bool xg);
	// A channel message other than a program change.
	void (*send)(struct synth *synth, unsigned channel, unsigned status, unsigned first,
		     unsigned second);
	void (*send_sysex)(struct synth *synth, const uint8_t *bytes, size_t size);
	void (*render)(struct synth *synth, float stereo[2 * SYNTH_BLOCK]);
};

#endif
