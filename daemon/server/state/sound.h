// What a voice can play: a loaded sound, one of a bank's, or a stream.
#ifndef FFSND_SOUND_H
#define FFSND_SOUND_H

#include "server/state/client.h"

enum sound_state {
	SOUND_LOADING,
	SOUND_READY,
	SOUND_FAILED,
};

struct sound {
	struct named item;
	struct engine *engine;
	unsigned holds;
	enum sound_state state;
	struct sample *sample;
	struct stream *stream;   // one allocation, freed with the sound
	struct frame_ring *ring; // the stream's
	char *path;              // of the file that it came from, if any
	size_t reserved;         // of the budget

	struct list waiters;
	struct sound *previous;    // while it loads: what gets the name back if that fails
	struct sound **bank_entry; // where its bank keeps it
	struct list bank_link;     // in the engine's bank_sounds
	char name[];
};

static inline struct sound *sound_of(struct named *item) {
	return CONTAINER_OF(item, struct sound, item);
}

// Held once, and loading.
struct sound *sound_create(struct engine *engine, const char *name, struct fault *fault);
struct sound *sound_hold(struct sound *sound);
// Takes NULL.
void sound_release(struct sound *sound);
// Ends the loading, and resumes the calls that wait for it. `fault` is read if `sample` is NULL.
void sound_finish(struct sound *sound, struct sample *sample, const struct fault *fault);

#endif
