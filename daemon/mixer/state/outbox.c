#include "mixer/state/outbox.h"

#include <stdlib.h>
#include <string.h>

#include "base/prefault.h"

#define NOTICES 8192
#define METERS 64

static bool make_spsc_queue(struct spsc_queue *queue, unsigned capacity, size_t item_size) {
	queue->items = calloc(capacity, item_size);
	queue->item_size = item_size;
	queue->capacity = capacity;
	return queue->items;
}

bool outbox_init(struct outbox *outbox, unsigned slots) {
	size_t meters_size = offsetof(struct mix_meters, voices) + slots * sizeof(float);
	if (!make_spsc_queue(&outbox->notices, NOTICES, sizeof(struct mix_notice)) ||
	    !make_spsc_queue(&outbox->meters, METERS, meters_size)) {
		return false;
	}
	prefault(outbox->meters.items, METERS * meters_size);
	return true;
}

void outbox_release(struct outbox *outbox) {
	free(outbox->notices.items);
	free(outbox->meters.items);
}

static void convey(struct outbox *outbox, struct spsc_queue *queue, const void *item) {
	if (!spsc_queue_put(queue, item)) {
		outbox->lost++;
	}
	outbox->urgent = true;
}

void outbox_notify(struct outbox *outbox, const struct mix_notice *notice) {
	convey(outbox, &outbox->notices, notice);
}

void outbox_put_meters(struct outbox *outbox, const struct mix_meters *meters) {
	convey(outbox, &outbox->meters, meters);
}

void outbox_hold(struct outbox *outbox, const struct mix_notice *notice) {
	if (outbox->held_count == OUTBOX_HELD) {
		outbox_notify(outbox, notice);
		return;
	}
	unsigned place = outbox->held_count++;
	for (; place > 0 && outbox->held[place - 1].frame > notice->frame; place--) {
		outbox->held[place] = outbox->held[place - 1];
	}
	outbox->held[place] = *notice;
}

void outbox_reach(struct outbox *outbox, uint64_t frame) {
	unsigned count = 0;
	for (; count < outbox->held_count && outbox->held[count].frame <= frame; count++) {
		outbox_notify(outbox, &outbox->held[count]);
	}
	if (count) {
		outbox->held_count -= count;
		memmove(outbox->held, outbox->held + count,
			outbox->held_count * sizeof(*outbox->held));
	}
}

void outbox_forget(struct outbox *outbox, const struct mix_command *command) {
	unsigned kept = 0;
	for (unsigned i = 0; i < outbox->held_count; i++) {
		if (outbox->held[i].command != command) {
			outbox->held[kept++] = outbox->held[i];
		}
	}
	outbox->held_count = kept;
}

bool outbox_post(struct outbox *outbox) {
	if (outbox->first) {
		mailbox_post(&outbox->commands, outbox->first, outbox->last);
		outbox->first = NULL;
	}
	bool urgent = outbox->urgent;
	outbox->urgent = false;
	return urgent;
}
