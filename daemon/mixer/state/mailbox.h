// Lock-free queues between the control thread and the audio thread.
#ifndef FFSND_MAILBOX_H
#define FFSND_MAILBOX_H

#include <stdatomic.h>

#include "mixer/state/command.h"

// Chains of commands. It has no bound of its own, since the commands are its storage.
struct mailbox {
	_Atomic(struct mix_command *) newest;
};

void mailbox_post(struct mailbox *mailbox, struct mix_command *first, struct mix_command *last);
// Everything posted, as one chain, oldest first.
struct mix_command *mailbox_take(struct mailbox *mailbox);

// Items of one size, from one writer to one reader. `capacity` is a power of two.
struct spsc_queue {
	void *items;
	size_t item_size;
	unsigned capacity;
	atomic_uint written, read;
};

// False when it is full, or empty.
bool spsc_queue_put(struct spsc_queue *queue, const void *item);
bool spsc_queue_take(struct spsc_queue *queue, void *item);

#endif
