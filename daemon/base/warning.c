#include "base/warning.h"

#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/log.h"
#include "common/hash.h"

#define LOGGED_MAX 8192

// Hashes of the lines last logged. Music is opened again for each play and each seek, and a bank's
// sound after each eviction.
static struct {
	pthread_mutex_t lock;
	size_t count;
} logged = {.lock = PTHREAD_MUTEX_INITIALIZER};
static uint64_t logged_hashes[LOGGED_MAX];

void warning_add(struct warning *warning, const char *format, ...) {
	if (!warning) {
		return;
	}
	char remark[sizeof(warning->text)];
	va_list arguments;
	va_start(arguments, format);
	vsnprintf(remark, sizeof(remark), format, arguments);
	va_end(arguments);

	size_t used = strlen(warning->text);
	const char *separator = used ? "; " : "";
	if (!strstr(warning->text, remark) &&
	    used + strlen(separator) + strlen(remark) < sizeof(warning->text)) {
		stpcpy(stpcpy(warning->text + used, separator), remark);
	}
}

const char *warning_text(const struct warning *warning) {
	return warning->text[0] ? warning->text : NULL;
}

// False if it was there already.
static bool remember(uint64_t hash) {
	pthread_mutex_lock(&logged.lock);
	bool is_new = true;
	for (size_t i = 0; i < logged.count && i < LOGGED_MAX && is_new; i++) {
		is_new = logged_hashes[i] != hash;
	}
	if (is_new) {
		logged_hashes[logged.count++ % LOGGED_MAX] = hash;
	}
	pthread_mutex_unlock(&logged.lock);
	return is_new;
}

void warning_report(struct warning *answer, const char *path, const struct warning *found) {
	const char *text = warning_text(found);
	if (!text) {
		return;
	}
	warning_add(answer, "%s: %s", basename(path), text);
	if (remember(hash_bytes(hash_bytes(HASH_START, path, strlen(path)), text, strlen(text)))) {
		log_warning("%s: %s", path, text);
	}
}
