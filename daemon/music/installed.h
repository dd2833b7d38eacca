// Finds what music needs from the system: the modules, and the default instruments.
#ifndef FFSND_INSTALLED_H
#define FFSND_INSTALLED_H

#include <stddef.h>

#include "common/fault.h"

struct opl_module;
struct synth_module;
struct tracker_module;

// NULL past the last module.
const char *music_module_name(size_t index);

// The system's General MIDI font and OPL bank, and a module: a path, or NULL if not installed.
const char *music_default_instruments(void);
const char *music_default_opl_bank(void);
const char *music_module_path(size_t index);

// These look each time, so that what is installed later needs no restart. Their faults name the
// package to install. Any thread; they block on the disk.
const struct synth_module *installed_synth(struct fault *fault);
const struct tracker_module *installed_tracker(struct fault *fault);
const char *installed_chip(struct fault *fault); // the path of a program
// Sets the fault for a program that is there and does not run. Gives false.
bool installed_chip_is_unfit(struct fault *fault);
const char *installed_font(struct fault *fault);
const struct opl_module *installed_opl(struct fault *fault);
const char *installed_opl_bank(struct fault *fault);

#endif
