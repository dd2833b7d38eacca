#include "mixer/state/mailbox.h"

#include <string.h>

// The chains form a stack. The head of each borrows the command heap's links, which are idle in
// transit: `heap_child` is the chain's last command, and `heap_previous` the chain posted before
// it.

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

static void *item_at(const struct spsc_queue *queue, unsigned count) {
	return (char *)queue->items + (count & (queue->capacity - 1)) * queue->item_size;
}

bool spsc_queue_put(struct spsc_queue *queue, const void *item) {
	unsigned written = atomic_load_explicit(&queue->written, memory_order_relaxed);
	if (written - atomic_load(&queue->read) == queue->capacity) {
		return false;
	}
	memcpy(item_at(queue, written), item, queue->item_size);
	atomic_store_explicit(&queue->written, written + 1, memory_order_release);
	return true;
}

bool spsc_queue_take(struct spsc_queue *queue, void *item) {
	unsigned read = atomic_load_explicit(&queue->read, memory_order_relaxed);
	if (read == atomic_load(&queue->written)) {
		return false;
	}
	memcpy(item, item_at(queue, read), queue->item_size);
	atomic_store_explicit(&queue->read, read + 1, memory_order_release);
	return true;
}
