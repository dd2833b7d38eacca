// The daemon's log: the journal or standard error, and a file if one is set.
// Any thread but the audio thread may write to it.
#ifndef FFSND_LOG_H
#define FFSND_LOG_H

#include "common/fault.h"

enum log_level {
	LOG_LEVEL_ERROR,
	LOG_LEVEL_WARNING,
	LOG_LEVEL_INFO,
};

#define LOG_LINE_MAX 1280

void log_write(enum log_level level, const char *format, ...) PRINTF_LIKE(2);
#define log_error(...) log_write(LOG_LEVEL_ERROR, __VA_ARGS__)
#define log_warning(...) log_write(LOG_LEVEL_WARNING, __VA_ARGS__)
#define log_info(...) log_write(LOG_LEVEL_INFO, __VA_ARGS__)

const char *log_level_name(enum log_level level);

// Appends to `path` from now on; NULL closes the file. On failure the old file stays.
bool log_set_file(const char *path, struct fault *fault);

// `listener` gets each line on the thread that wrote it, and must not log.
typedef void log_listener(void *context, enum log_level level, const char *message);
void log_set_listener(log_listener *listener, void *context);

#endif
