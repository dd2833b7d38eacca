// Reads and writes settings as INI files. The functions block, and are not thread-safe.
#ifndef FFSND_SETTING_FILE_H
#define FFSND_SETTING_FILE_H

#include "settings/keys.h"

enum setting_file_kind {
	SETTING_FILE_CONFIG,
	SETTING_FILE_SAVED, // has a format version
};

// Replaces all of `layer`. A missing file is `not_found`, and a bad line gives "PATH:LINE: ...".
bool setting_file_read(const char *path, enum setting_file_kind kind, struct setting_layer *layer,
		       struct fault *fault);
// Writes a saved file, and the folders above it. A failure or a crash leaves the old file intact.
bool setting_file_write(const char *path, const struct setting_layer *layer, struct fault *fault);

#endif
