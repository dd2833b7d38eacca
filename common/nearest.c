#include "common/nearest.h"

#include <ctype.h>
#include <string.h>
#include <sys/param.h>

#define LONGEST_COMPARED 48

struct nearest nearest_begin(const char *typed, size_t length) {
	return (struct nearest){.typed = typed, .length = MIN(length, LONGEST_COMPARED)};
}

// Levenshtein distance without case, one row at a time.
void nearest_offer(struct nearest *nearest, const char *name) {
	size_t row[LONGEST_COMPARED + 1] = {0};
	for (size_t i = 0; i <= nearest->length; i++) {
		row[i] = i;
	}
	for (const char *letter = name; *letter; letter++) {
		size_t diagonal = row[0]++;
		for (size_t i = 1; i <= nearest->length; i++) {
			int typed = tolower((unsigned char)nearest->typed[i - 1]);
			size_t replaced = diagonal + (typed != tolower((unsigned char)*letter));
			size_t skipped = MIN(row[i], row[i - 1]) + 1;
			diagonal = row[i];
			row[i] = MIN(replaced, skipped);
		}
	}
	if (!nearest->best || row[nearest->length] < nearest->distance) {
		nearest->best = name;
		nearest->distance = row[nearest->length];
	}
}
