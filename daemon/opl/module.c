// The module's entry points.
#include <stdlib.h>

#include "opl/driver.h"

static struct opl_driver *opl_create(enum opl_rules rules, bool is_opl3) {
	const struct driver_class *class = rules == OPL_AIL ? &ail_class : &dmx_class;
	struct opl_driver *driver = calloc(1, class->size);
	if (driver) {
		driver->class = class;
		chip_init(&driver->chip, is_opl3 && rules == OPL_AIL);
		class->init(driver);
	}
	return driver;
}

static void opl_destroy(struct opl_driver *driver) {
	free(driver);
}

static void opl_start_note(struct opl_driver *driver, struct opl_note note) {
	driver->class->start_note(driver, note);
}

static void opl_send(struct opl_driver *driver, unsigned channel, unsigned status, unsigned first,
		     unsigned second) {
	if (status == MIDI_NOTE_OFF) {
		driver->class->end_note(driver, channel, first);
	} else if (status == MIDI_CONTROL && first == CONTROL_NOTES_OFF) {
		driver->class->end_note(driver, channel, ANY_KEY);
	} else if (status == MIDI_CONTROL) {
		driver->class->control(driver, channel, first, second);
	} else if (status == MIDI_BEND) {
		driver->class->bend(driver, channel, second << 7 | first);
	}
}

static void opl_render(struct opl_driver *driver, float stereo[2 * OPL_BLOCK]) {
	chip_render(&driver->chip, stereo);
}

__attribute__((visibility("default"))) const struct opl_module ffsnd_opl = {
	.version = FFSND_VERSION,
	.create = opl_create,
	.destroy = opl_destroy,
	.start_note = opl_start_note,
	.send = opl_send,
	.render = opl_render,
};
