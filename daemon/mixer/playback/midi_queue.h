// Timed MIDI messages on their way from the mixer to one port: a lock-free queue of whole messages.
#ifndef FFSND_MIDI_QUEUE_H
#define FFSND_MIDI_QUEUE_H

#include <stdatomic.h>
#include <stddef.h>
#include <stdint.h>

#include "base/midi.h"

#define MIDI_QUEUE_BYTES (128 << 10)

struct midi_header {
	int64_t frame; // of the mixer's clock; never less than the one before
	size_t size;
};

struct midi_queue {
	atomic_uint written, read; // bytes; they only grow, and are taken modulo the size
	uint8_t bytes[MIDI_QUEUE_BYTES];
};

bool midi_queue_is_half_full(const struct midi_queue *queue);
// Does nothing if there is no room.
void midi_queue_put(struct midi_queue *queue, struct midi_header header, const uint8_t *message);
// False when it is empty.
bool midi_queue_peek(const struct midi_queue *queue, struct midi_header *header);
// Takes the message whose header was just peeked at.
void midi_queue_take(struct midi_queue *queue, struct midi_header header,
		     uint8_t message[MIDI_MESSAGE_MAX]);

#endif
