// Finds and reads the files that people write: the system's ffsnd.conf and the user's, each with
// its ffsnd.conf.d. The functions block on the disk.
#ifndef FFSND_SETTINGS_CONFIG_H
#define FFSND_SETTINGS_CONFIG_H

#include "settings/settings.h"

// Has only this file read, from now on.
bool config_choose(struct settings *settings, const char *path, struct fault *fault);
// Replaces the layer. What cannot be used is left out and listed in `bad_lines`, since a slip must
// not leave a machine silent. It fails only if a chosen file cannot be read at all.
bool config_read(struct settings *settings, struct fault *fault);
// Sets `log_fault` if log_file could not be written. It creates nothing.
void config_check_log_file(struct settings *settings);

#endif
