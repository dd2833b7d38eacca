// What a voice can play: a loaded sound, one of a bank's, a stream, a rewritable sound or a queue.
#ifndef FFSND_SOUND_H
#define FFSND_SOUND_H

#include "server/state/client.h"

// Giving more than this back to the system could hold the control thread up.
#define QUICK_FREE_BYTES (1 << 20)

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
	struct stream *stream;     // one allocation, freed with the sound
	struct frame_ring *ring;   // the stream's
	struct writable *writable; // holds the sample's pages, if it has any
	void (*destroy_writable)(void *writable);
	char *path;      // of the file that it came from, if any
	size_t reserved; // of the budget
	bool is_in_copy_pool;
	size_t copy_pages; // its share of that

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
// Calls `dispose`, on a worker if it has that many bytes to free.
void sound_dispose(struct engine *engine, void (*dispose)(void *), void *what, size_t bytes);
// Fails unless the parameter `data` holds whole frames.
bool sound_check_frames(struct span data, size_t frame_size, struct fault *fault);

#endif
