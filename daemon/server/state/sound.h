// What a voice can play: a loaded sound, one of a bank's, or a stream.
#ifndef FFSND_SOUND_H
#define FFSND_SOUND_H

#include "server/rpc/call.h"

enum sound_state {
	SOUND_LOADING,
	SOUND_READY,
	SOUND_FAILED,
};

struct sound {
	struct named item;
	struct server *server;
	unsigned holds;
	enum sound_state state;
	struct sample *sample;
	struct stream *stream;
	char *path;      // of the file that it came from, if any
	size_t reserved; // of the budget

	struct list waiters;
	struct sound *previous; // while it loads: what gets the name back if that fails
	struct sound **home;    // where its bank keeps it
	struct list bank_link;  // in the server's bank_sounds
	char name[];
};

static inline struct sound *sound_of(struct named *item) {
	return CONTAINER_OF(item, struct sound, item);
}

// Held once, and loading.
struct sound *sound_create(struct server *server, const char *name, struct fault *fault);
struct sound *sound_hold(struct sound *sound);
// Takes NULL.
void sound_release(struct sound *sound);
// When it loses its name.
void sound_drop(struct named *item);
// Ends the loading, and resumes the calls that wait for it. `fault` is read if `sample` is NULL.
void sound_finish(struct sound *sound, struct sample *sample, const struct fault *fault);

// The client's sound of that name, not held. A bank's begins to load if it has to.
struct sound *sound_find(struct call *call, const char *name);
// Gives `start` its sample: at once, or with the call waiting for it.
bool sound_supply(struct call *call, struct sound *sound, struct command *start);
// Makes the sound's shape the call's result, in the same way.
bool sound_describe(struct call *call, struct sound *sound);

#endif
