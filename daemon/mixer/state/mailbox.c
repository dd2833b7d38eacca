#include "mixer/state/mailbox.h"

#include <string.h>

// The chains form a stack. The head of each borrows the agenda's links, which are idle in transit:
// `heap_child` is the chain's last command, and `heap_previous` the chain posted before it.

void mailbox_post(struct mailbox *mailbox, struct mix_command *first, struct mix_command *last) {
	first->heap_child = last;
	struct mix_command *newest = atomic_load_explicit(&mailbox->newest, memory_order_relaxed);
	do {
		first->heap_previous = newest;
	} while (!atomic_compare_exchange_weak(&mailbox->newest, &newest, first));
}

struct mix_command *mailbox_take(struct mailbox *mailbox) {
	if (!atomic_load(&mailbox->newest)) {
		return NULL;
	}
	struct mix_command *all = NULL;
	for (struct mix_command *chain = atomic_exchange(&mailbox->newest, NULL); chain;
	     chain = chain->heap_previous) {
		chain->heap_child->next = all;
		all = chain;
	}
	return all;
}

static void *item_at(const struct conveyor *conveyor, unsigned count) {
	return (char *)conveyor->items + (count & (conveyor->capacity - 1)) * conveyor->item_size;
}

bool conveyor_put(struct conveyor *conveyor, const void *item) {
	unsigned written = atomic_load_explicit(&conveyor->written, memory_order_relaxed);
	if (written - atomic_load(&conveyor->read) == conveyor->capacity) {
		return false;
	}
	memcpy(item_at(conveyor, written), item, conveyor->item_size);
	atomic_store_explicit(&conveyor->written, written + 1, memory_order_release);
	return true;
}

bool conveyor_take(struct conveyor *conveyor, void *item) {
	unsigned read = atomic_load_explicit(&conveyor->read, memory_order_relaxed);
	if (read == atomic_load(&conveyor->written)) {
		return false;
	}
	memcpy(item, item_at(conveyor, read), conveyor->item_size);
	atomic_store_explicit(&conveyor->read, read + 1, memory_order_release);
	return true;
}
