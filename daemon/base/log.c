#include "base/log.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <systemd/sd-daemon.h>
#include <time.h>
#include <unistd.h>

static struct {
	pthread_mutex_t lock;
	int file;
	log_listener *listener;
	void *context;
} sinks = {.lock = PTHREAD_MUTEX_INITIALIZER, .file = -1};

const char *log_level_name(enum log_level level) {
	static const char *const names[] = {"error", "warning", "info"};
	return names[level];
}

// systemd.exec(5): $JOURNAL_STREAM may be inherited, so it counts only if it names our stream.
static bool stderr_is_journal(void) {
	const char *stream = getenv("JOURNAL_STREAM");
	struct stat status;
	if (!stream || fstat(STDERR_FILENO, &status) < 0) {
		return false;
	}
	char ours[64];
	snprintf(ours, sizeof(ours), "%llu:%llu", (unsigned long long)status.st_dev,
		 (unsigned long long)status.st_ino);
	return strcmp(stream, ours) == 0;
}

// Names come from clients and files, and must not inject a line or a terminal escape.
static void blank_controls(char *text) {
	for (unsigned char *byte = (unsigned char *)text; *byte; byte++) {
		if (byte[0] == 0xc2 && byte[1] >= 0x80 && byte[1] <= 0x9f) {
			byte[0] = byte[1] = '?';
		} else if (iscntrl(*byte)) {
			*byte = '?';
		}
	}
}

void log_write(enum log_level level, const char *format, ...) {
	char message[LOG_LINE_MAX];
	va_list arguments;
	va_start(arguments, format);
	vsnprintf(message, sizeof(message), format, arguments);
	va_end(arguments);
	blank_controls(message);

	static const char *const journal_prefixes[] = {SD_ERR, SD_WARNING, SD_INFO};
	static const char *const plain_prefixes[] = {
		"ffsndd: error: ", "ffsndd: warning: ", "ffsndd: "};
	pthread_mutex_lock(&sinks.lock);
	dprintf(STDERR_FILENO, "%s%s\n",
		(stderr_is_journal() ? journal_prefixes : plain_prefixes)[level], message);
	if (sinks.file >= 0) {
		char stamp[32];
		time_t now = time(NULL);
		strftime(stamp, sizeof(stamp), "%FT%T%z", localtime_r(&now, &(struct tm){0}));
		dprintf(sinks.file, "%s %s: %s\n", stamp, log_level_name(level), message);
	}
	if (sinks.listener) {
		sinks.listener(sinks.context, level, message);
	}
	pthread_mutex_unlock(&sinks.lock);
}

bool log_set_file(const char *path, struct fault *fault) {
	int file = -1;
	if (path) {
		file = open(path, O_WRONLY | O_CREAT | O_APPEND | O_NONBLOCK | O_CLOEXEC, 0644);
		if (file < 0) {
			return fault_from_errno(fault, errno, path);
		}
	}
	pthread_mutex_lock(&sinks.lock);
	if (sinks.file >= 0) {
		close(sinks.file);
	}
	sinks.file = file;
	pthread_mutex_unlock(&sinks.lock);
	return true;
}

void log_set_listener(log_listener *listener, void *context) {
	pthread_mutex_lock(&sinks.lock);
	sinks.listener = listener;
	sinks.context = context;
	pthread_mutex_unlock(&sinks.lock);
}
