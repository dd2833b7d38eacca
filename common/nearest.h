// Finds the closest match to a mistyped name, for "did you mean" messages.
#ifndef FFSND_NEAREST_H
#define FFSND_NEAREST_H

#include <stddef.h>

struct nearest {
	const char *typed;
	size_t length;
	const char *best; // NULL until a name is offered
	size_t distance;  // edits between `typed` and `best`
};

struct nearest nearest_begin(const char *typed, size_t length);
void nearest_offer(struct nearest *nearest, const char *name);

#endif
