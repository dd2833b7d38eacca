// Reads and writes settings as INI files. The functions block, and are not thread-safe.
#ifndef FFSND_SETTING_FILE_H
#define FFSND_SETTING_FILE_H

#include "settings/layer.h"

// Is told of each line that is left out: "PATH:LINE: ...".
typedef void bad_line_handler(void *context, const struct fault *fault);

// Adds the good lines of a file that people write to `layer`. A missing file is `not_found`.
bool setting_file_read_config(const char *path, struct setting_layer *layer,
			      bad_line_handler *on_bad_line, void *context, struct fault *fault);
// The same for a saved file of any format so far, which fails at its first bad line.
bool setting_file_read_saved(const char *path, struct setting_layer *layer, struct fault *fault);
// Errors are ignored, since opening the file reports them.
void setting_file_make_folders(const char *file);
// Writes a saved file, and the folders above it. A failure or a crash leaves the old file intact.
bool setting_file_write(const char *path, const struct setting_layer *layer, struct fault *fault);

#endif
