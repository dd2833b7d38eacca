#include "compat/common/log.h"

#include <stdarg.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

#include "common/hash.h"

#define LINES_MAX 256

// False for a line that was written before, and for all after LINES_MAX.
static bool is_new(const char *text) {
	static _Atomic uint64_t written[LINES_MAX];
	uint64_t hash = hash_bytes(HASH_START, text, strlen(text)), found = 0;
	for (size_t i = 0; i < LINES_MAX && found != hash; i++) {
		found = 0;
		if (atomic_compare_exchange_strong(&written[i], &found, hash)) {
			return true;
		}
	}
	return false;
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
