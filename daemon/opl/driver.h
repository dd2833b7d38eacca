// What the AIL and DMX drivers have in common.
#ifndef FFSND_OPL_DRIVER_H
#define FFSND_OPL_DRIVER_H

#include "opl/chip.h"

#define ANY_KEY MIDI_VALUES
#define LOWEST_NOTE 12 // of the eight octaves that notes are folded into

struct opl_driver {
	const struct driver_class *class;
	struct chip chip;
};

// A driver is a struct of `size` bytes that begins with a struct opl_driver.
struct driver_class {
	size_t size;
	// All but the chip is zeros.
	void (*init)(struct opl_driver *driver);
	void (*start_note)(struct opl_driver *driver, struct opl_note note);
	// `key` may be ANY_KEY.
	void (*end_note)(struct opl_driver *driver, unsigned channel, unsigned key);
	void (*control)(struct opl_driver *driver, unsigned channel, unsigned number,
			unsigned value);
	// 14 bits.
	void (*bend)(struct opl_driver *driver, unsigned channel, unsigned value);
};

extern const struct driver_class ail_class, dmx_class;

#endif
