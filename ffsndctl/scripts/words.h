// Splits text into lines of words, quoted as in a shell. Nothing is expanded.
#ifndef FFSNDCTL_WORDS_H
#define FFSNDCTL_WORDS_H

#include "common/fault.h"

#define WORDS_MAX 256

struct words {
	const char *next; // what is left of the text, which ends with a NUL
	unsigned line;    // that `next` is on
	char *storage;    // for one line's words: as large as the text, NUL included
	char *list[WORDS_MAX];
	size_t count;
};

// Reads one line, and those that it is continued on. It may have no words.
bool words_read_line(struct words *words, struct fault *fault);

#endif
