#include "compat/common/log.h"

#include <pthread.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

#include "common/hash.h"

#define LINES_MAX 256

// False for a line that was written before, and for all after LINES_MAX.
static bool is_new(const char *text) {
	static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
	static uint64_t written[LINES_MAX];
	static size_t count;
	uint64_t hash = hash_bytes(HASH_START, text, strlen(text));
	pthread_mutex_lock(&lock);
	size_t i = 0;
	while (i < count && written[i] != hash) {
		i++;
	}
	bool added = i == count && count < LINES_MAX;
	if (added) {
		written[count++] = hash;
	}
	pthread_mutex_unlock(&lock);
	return added;
}

void log_once(const char *format, ...) {
	char text[512];
	va_list arguments;
	va_start(arguments, format);
	vsnprintf(text, sizeof(text), format, arguments);
	va_end(arguments);
	for (char *letter = text; *letter; letter++) {
		if ((unsigned char)*letter < ' ' || *letter == '\x7f') {
			*letter = '?';
		}
	}
	if (is_new(text)) {
		fprintf(stderr, "ffsnd: %s\n", text);
	}
}
