// Watches, on one thread, the tracks that have full rings and wait for their start. Each gets a
// thread of its own again when the mixer first asks it for more.
#ifndef FFSND_STANDBY_H
#define FFSND_STANDBY_H

#include <pthread.h>

#include "common/list.h"
#include "mixer/playback/track_buffer.h"

struct standby {
	pthread_mutex_t lock;
	struct list entries;
	sem_t wake;
	pthread_t thread; // started at first need
	bool has_thread, is_closing;
};

struct standby_entry {
	struct list link;
	bool is_listed;
	struct track_buffer *track;
	// Called once, from the watching thread. It must point the track's `wake` elsewhere.
	void (*resume)(struct standby_entry *entry);
};

void standby_init(struct standby *standby);
// No entry may be left.
void standby_clear(struct standby *standby);
// Takes over the track's `wake`. False if that cannot be done.
bool standby_add(struct standby *standby, struct standby_entry *entry);
// On return `resume` is not running, and will not be called. Takes an entry that is not listed.
void standby_remove(struct standby *standby, struct standby_entry *entry);

#endif
