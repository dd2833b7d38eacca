// FM synthesis on an emulated OPL3: a module of its own, loaded at first use, because libadplug
// brings the C++ library with it. The module calls nothing in the daemon.
#ifndef FFSND_OPL_H
#define FFSND_OPL_H

#include "formats/instruments/opl_bank.h"

#define OPL_SYMBOL "ffsnd_opl"
#define OPL_RATE 49716 // the chip's own
#define OPL_BLOCK 64   // frames; what is sent takes effect with the next block
#define OPL_CHANNELS 256
#define OPL_BYTES (64 << 10) // roughly what one driver takes, with its chip

// Turns MIDI into writes to a chip of its own.
struct opl_driver;

struct opl_note {
	const struct opl_timbre *timbre; // it must outlive the driver
	uint8_t channel, key, velocity;
	bool is_drum;
};

struct opl_module {
	const char *version; // of ffsnd; it stays first, and the rest is not fixed between versions

	// NULL on failure. `is_opl3` gives AIL's driver 18 voices, stereo and four operators.
	struct opl_driver *(*create)(enum opl_rules rules, bool is_opl3);
	void (*destroy)(struct opl_driver *driver);
	void (*start_note)(struct opl_driver *driver, struct opl_note note);
	// A channel message other than a note-on or a program change.
	void (*send)(struct opl_driver *driver, unsigned channel, unsigned status, unsigned first,
		     unsigned second);
	void (*render)(struct opl_driver *driver, float stereo[2 * OPL_BLOCK]);
};

#endif
