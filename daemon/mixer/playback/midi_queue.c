#include "mixer/playback/midi_queue.h"

#include <string.h>
#include <sys/param.h>

static void copy_in(struct midi_queue *queue, unsigned at, const void *from, size_t size) {
	size_t start = at % MIDI_QUEUE_BYTES, first = MIN(size, MIDI_QUEUE_BYTES - start);
	memcpy(queue->bytes + start, from, first);
	memcpy(queue->bytes, (const uint8_t *)from + first, size - first);
}

static void copy_out(const struct midi_queue *queue, unsigned at, void *to, size_t size) {
	size_t start = at % MIDI_QUEUE_BYTES, first = MIN(size, MIDI_QUEUE_BYTES - start);
	memcpy(to, queue->bytes + start, first);
	memcpy((uint8_t *)to + first, queue->bytes, size - first);
}

bool midi_queue_is_half_full(const struct midi_queue *queue) {
	return queue->written - queue->read > MIDI_QUEUE_BYTES / 2;
}

void midi_queue_put(struct midi_queue *queue, struct midi_header header, const uint8_t *message) {
	unsigned at = queue->written, size = sizeof(header) + header.size;
	if (at - queue->read + size <= MIDI_QUEUE_BYTES) {
		copy_in(queue, at, &header, sizeof(header));
		copy_in(queue, at + sizeof(header), message, header.size);
		queue->written = at + size;
	}
}

bool midi_queue_peek(const struct midi_queue *queue, struct midi_header *header) {
	if (queue->read == queue->written) {
		return false;
	}
	copy_out(queue, queue->read, header, sizeof(*header));
	return true;
}

void midi_queue_take(struct midi_queue *queue, struct midi_header header,
		     uint8_t message[MIDI_MESSAGE_MAX]) {
	copy_out(queue, queue->read + sizeof(header), message, header.size);
	queue->read += sizeof(header) + header.size;
}
