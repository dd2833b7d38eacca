#include "compat/openal/names.h"

#include <stdlib.h>
#include <string.h>

#define FIRST_ROOM 64

ALuint names_add(struct names *names, size_t size) {
	if (names->count == names->room) {
		ALuint room = names->room ? 2 * names->room : FIRST_ROOM;
		void **objects = reallocarray(names->objects, room, sizeof(*objects));
		if (!objects) {
			return 0;
		}
		memset(objects + names->room, 0, (room - names->room) * sizeof(*objects));
		names->objects = objects;
		names->room = room;
	}
	while (names->objects[names->first_free]) {
		names->first_free++;
	}
	if (!(names->objects[names->first_free] = calloc(1, size))) {
		return 0;
	}
	names->count++;
	return ++names->first_free;
}

void names_remove(struct names *names, ALuint name) {
	free(names->objects[name - 1]);
	names->objects[name - 1] = NULL;
	names->count--;
	names->first_free = name <= names->first_free ? name - 1 : names->first_free;
}

void names_finish(struct names *names) {
	free(names->objects);
}
