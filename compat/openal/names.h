// A table of objects by their OpenAL names, which count from 1 and are used again.
#ifndef FFSND_OPENAL_NAMES_H
#define FFSND_OPENAL_NAMES_H

#include <AL/al.h>
#include <stddef.h>

struct names {
	void **objects;
	ALuint room, count;
	ALuint first_free; // no index below it is free
};

static inline void *names_find(const struct names *names, ALuint name) {
	return name - 1 < names->room ? names->objects[name - 1] : NULL;
}

// Makes a zeroed object under the lowest free name. 0 for want of memory.
ALuint names_add(struct names *names, size_t size);
// Frees the object.
void names_remove(struct names *names, ALuint name);
// Frees the table, which must be empty.
void names_finish(struct names *names);

#endif
