#include "compat/openal/queue.h"

#include <stdlib.h>
#include <string.h>

#include "compat/openal/buffer.h"

// A buffer goes in pieces, so that a long one holds neither the lock nor the socket for long.
#define PIECE_BYTES ((size_t)128 << 10)

bool queue_reserve(struct queue *queue, size_t count) {
	if (queue->head + queue->count + count <= queue->room) {
		return true;
	}
	size_t room = 2 * (queue->count + count);
	struct queue_entry *entries = calloc(room, sizeof(*entries));
	if (!entries) {
		return false;
	}
	if (queue->count) {
		memcpy(entries, queue->entries + queue->head, queue->count * sizeof(*entries));
	}
	free(queue->entries);
	queue->entries = entries;
	queue->head = 0;
	queue->room = room;
	return true;
}

void queue_push(struct queue *queue, struct buffer *buffer) {
	if (buffer) {
		buffer->users++;
		queue->end += (int64_t)buffer->pcm.frames;
		// The newest, since it is the last to leave.
		queue->model = buffer->pcm.frames ? buffer : queue->model;
	}
	queue->entries[queue->head + queue->count++] = (struct queue_entry){buffer, queue->end};
}

static int64_t piece_frames(const struct queue *queue) {
	return (int64_t)(PIECE_BYTES / queue->model->pcm.frame_size);
}

ALuint queue_pop(struct context *context, struct source *source) {
	struct queue *queue = &source->queue;
	struct queue_entry entry = queue->entries[queue->head++];
	queue->count--;
	if (queue->is_open && entry.end > queue->sent) {
		queue_close(context, source);
	} else if (queue->is_open && entry.end > queue->first) {
		queue->removals += (entry.end - queue->first - 1) / piece_frames(queue) + 1;
	}
	queue->first = entry.end;
	queue->model = queue->first < queue->end ? queue->model : NULL;
	if (!entry.buffer) {
		return 0;
	}
	entry.buffer->users--;
	return entry.buffer->name;
}

size_t queue_count_before(const struct queue *queue, int64_t frame) {
	size_t low = 0, high = queue->count;
	while (low < high) {
		size_t middle = low + (high - low) / 2;
		if (queue->entries[queue->head + middle].end <= frame) {
			low = middle + 1;
		} else {
			high = middle;
		}
	}
	return low;
}

void queue_send(struct context *context, struct source *source) {
	struct queue *queue = &source->queue;
	if (queue->is_open && !queue->removals && queue->sent == queue->end) {
		return;
	}
	struct ffsnd *ffsnd = context_handle(context);
	struct sound_name name = sound_name("source", source->name);
	if (!queue->is_open) {
		const struct pcm *pcm = &queue->model->pcm;
		queue->origin = queue->sent = queue->first;
		queue->removals = 0;
		queue->is_open =
			ffsnd_queue_open(ffsnd, name.text, pcm->format,
					 buffer_daemon_rate(queue->model), (int)pcm->channels) >= 0;
	}
	if (queue->removals && ffsnd_queue_remove(ffsnd, name.text, (int)queue->removals) >= 0) {
		queue->removals = 0;
	}
	for (size_t bytes = 0; queue->is_open && queue->sent < queue->end;) {
		if (bytes >= PIECE_BYTES) {
			session_send(context->session);
			return;
		}
		const struct queue_entry *entry =
			&queue->entries[queue->head + queue_count_before(queue, queue->sent)];
		const struct pcm *pcm = &entry->buffer->pcm;
		int64_t left = entry->end - queue->sent;
		int64_t frames = left < piece_frames(queue) ? left : piece_frames(queue);
		const char *data = (char *)pcm->samples + (pcm->frames - left) * pcm->frame_size;
		if (ffsnd_queue_append(ffsnd, name.text, data, frames * pcm->frame_size) < 0) {
			return;
		}
		queue->sent += frames;
		bytes += frames * pcm->frame_size;
	}
}

void queue_close(struct context *context, struct source *source) {
	if (source->queue.is_open) {
		source->queue.is_open = false;
		source->queue.removals = 0;
		ffsnd_sound_unload(context_handle(context),
				   sound_name("source", source->name).text);
		session_send(context->session);
	}
}
