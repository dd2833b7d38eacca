// A source's buffers, and their copy in a queue of the daemon.
#ifndef FFSND_OPENAL_QUEUE_H
#define FFSND_OPENAL_QUEUE_H

#include "compat/openal/state.h"

// Makes room for that many more. False for want of memory.
bool queue_reserve(struct queue *queue, size_t count);
void queue_push(struct queue *queue, struct buffer *buffer);
// Takes off the oldest buffer, and gives its name.
ALuint queue_pop(struct context *context, struct source *source);
// How many buffers end at or before the frame.
size_t queue_count_before(const struct queue *queue, int64_t frame);

// Sends what the daemon's copy lacks, or a part of it: all of it once `sent` is `end`.
void queue_send(struct context *context, struct source *source);
// Drops the daemon's copy.
void queue_close(struct context *context, struct source *source);

#endif
