// Instrument banks: each is loaded once, shared by all that play it, and kept until evicted.
#ifndef FFSND_INSTRUMENTS_H
#define FFSND_INSTRUMENTS_H

#include <pthread.h>
#include <sys/stat.h>

#include "common/list.h"
#include "synth/synth.h"

struct instrument_cache {
	struct budget *budget;
	pthread_mutex_t lock; // never held while waiting for a disk
	struct list banks;
};

struct instruments {
	const struct synth_module *module;
	struct synth_bank *bank;

	// The cache's own.
	struct instrument_cache *cache;
	struct list link;
	struct stat file;
	unsigned users;
	pthread_mutex_t loading;
	struct dls dls;
	size_t reserved; // besides what `dls` has
};

void instrument_cache_init(struct instrument_cache *cache, struct budget *budget);
// Closes the banks that have no user. Gives the bytes that this returns to the budget.
size_t instrument_cache_evict(struct instrument_cache *cache);
// No bank may have a user.
void instrument_cache_clear(struct instrument_cache *cache);

// A NULL `path` is the system's General MIDI font. Blocks on the disk.
struct instruments *instruments_acquire(struct instrument_cache *cache, const char *path,
					struct fault *fault);
void instruments_release(struct instruments *instruments);

#endif
