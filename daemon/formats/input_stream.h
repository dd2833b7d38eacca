// Buffered reading of an input from a position, as a FILE gives.
#ifndef FFSND_INPUT_STREAM_H
#define FFSND_INPUT_STREAM_H

#include "formats/input.h"
#include "formats/reader.h"

#define INPUT_STREAM_PEEK_MAX 32768

struct input_stream {
	struct input input; // borrowed
	uint64_t position;  // assign to it to seek
	struct fault fault; // of the last read that failed, which a parser sees as the end
	uint64_t buffer_start;
	size_t buffered;
	uint8_t buffer[INPUT_STREAM_PEEK_MAX];
};

// Starts over, at the top of `input`.
void input_stream_attach(struct input_stream *stream, struct input input);
// Starts over, on a part of its present input.
void input_stream_narrow(struct input_stream *stream, uint64_t offset, uint64_t size);
// Fewer than `size` only at the end or on a fault.
size_t input_stream_read(struct input_stream *stream, void *bytes, size_t size);

// The rest leave the position alone, and what they give lasts until the stream's next use.

// The `size` bytes at `offset`, or NULL if the input ends before that.
const uint8_t *input_stream_peek(struct input_stream *stream, uint64_t offset, size_t size);
// A reader of those bytes, or of as many as there are. Clears `fault`.
struct reader input_stream_reader(struct input_stream *stream, uint64_t offset, size_t size,
				  struct fault *fault);
// The first offset from `offset` up to `end` at which `bytes` begin, else `end`.
uint64_t input_stream_find(struct input_stream *stream, uint64_t offset, uint64_t end,
			   const void *bytes, size_t size);

#endif
