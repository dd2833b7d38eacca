// What was untidy in a file that plays all the same. Readers add to a warning as they parse, and
// whoever opened the file reports it: to the log, and in the answer to the call.
#ifndef FFSND_WARNING_H
#define FFSND_WARNING_H

#include <stdbool.h>

#include "common/util.h"

// Starts zeroed. The text is empty while the file is tidy.
struct warning {
	char text[512];
};

// Adds a remark, such as "cut short: claims 900 frames, has 500", unless the warning has it already
// or is full. Remarks do not name the file. Takes NULL.
void warning_add(struct warning *warning, const char *format, ...) PRINTF_LIKE(2);
// The text, or NULL if there is none.
const char *warning_text(const struct warning *warning);

// Logs what was `found` in the file at `path`, unless the log has that already, and adds it to
// `answer` after the file's name. `answer` may be NULL. For any thread that may log.
void warning_report(struct warning *answer, const char *path, const struct warning *found);

#endif
