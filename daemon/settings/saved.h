// The operator's changes, and saved.conf, which keeps them.
//
// What belongs to a device is saved under its name. A value that lacks one, as all do in format 1
// and as one does that is set before there is any device, is unclaimed: it holds for every device
// until one claims it.
#ifndef FFSND_SETTINGS_SAVED_H
#define FFSND_SETTINGS_SAVED_H

#include "settings/settings.h"

// Reads the file, after config_read(), and locks it against other daemons. A bad one only sets
// `saved_fault`: nobody wrote it by hand, and it must not leave a machine silent.
void saved_open(struct settings *settings);

// A change is saved_begin(), then any of the rest, then saved_write(). Those two block on the disk.
// After a failure, discard the copy that it was tried on.
bool saved_begin(struct settings *settings, struct fault *fault);
bool saved_change(struct settings *settings, const struct setting_layer *changes,
		  struct fault *fault);
// `key` is as in settings.reset, or empty for all. `device` is the one in use.
bool saved_forget(struct settings *settings, const char *key, const char *device,
		  struct fault *fault);
bool saved_claim(struct settings *settings, const char *device, struct fault *fault);
bool saved_write(struct settings *settings, struct fault *fault);

// Whether anything is unclaimed, and could have been meant for a device with these speakers. A
// headset or a screen that happens to come first must not take the surround speakers' values.
bool saved_may_claim(const struct settings *settings, speaker_set speakers);

#endif
