#include "formats/input_stream.h"

#include <string.h>
#include <sys/param.h>

void input_stream_attach(struct input_stream *stream, struct input input) {
	stream->input = input;
	stream->position = 0;
	stream->buffered = 0;
}

void input_stream_narrow(struct input_stream *stream, uint64_t offset, uint64_t size) {
	input_stream_attach(stream, input_slice(&stream->input, offset, size));
}

// Buffers at least `size` bytes at `offset` if there are so many. Gives how many it has there.
static size_t fill(struct input_stream *stream, uint64_t offset, size_t size) {
	if (offset >= stream->input.size) {
		return 0;
	}
	uint64_t left = stream->input.size - offset, skip = offset - stream->buffer_start;
	if (skip < stream->buffered && stream->buffered - skip >= MIN(size, left)) {
		return stream->buffered - skip;
	}
	size_t wanted = MIN(left, sizeof(stream->buffer));
	int64_t got = input_read(&stream->input, offset, stream->buffer, wanted, &stream->fault);
	if (got >= 0 && (size_t)got < wanted) {
		fault_set(&stream->fault, FAULT_CORRUPT, "was cut short while it was open");
	}
	stream->buffer_start = offset;
	stream->buffered = (size_t)MAX(got, 0);
	return stream->buffered;
}

static const uint8_t *buffered_at(const struct input_stream *stream, uint64_t offset) {
	return stream->buffer + (offset - stream->buffer_start);
}

size_t input_stream_read(struct input_stream *stream, void *bytes, size_t size) {
	size_t done = 0;
	for (size_t count; done < size && (count = fill(stream, stream->position, 1));) {
		count = MIN(count, size - done);
		memcpy((uint8_t *)bytes + done, buffered_at(stream, stream->position), count);
		stream->position += count;
		done += count;
	}
	return done;
}

const uint8_t *input_stream_peek(struct input_stream *stream, uint64_t offset, size_t size) {
	return fill(stream, offset, size) >= MAX(size, 1) ? buffered_at(stream, offset) : NULL;
}

struct reader input_stream_reader(struct input_stream *stream, uint64_t offset, size_t size,
				  struct fault *fault) {
	size_t count = fill(stream, offset, size);
	struct reader reader =
		reader_begin(count ? buffered_at(stream, offset) : NULL, MIN(count, size), fault);
	reader.origin = offset;
	return reader;
}

uint64_t input_stream_find(struct input_stream *stream, uint64_t offset, uint64_t end,
			   const void *bytes, size_t size) {
	for (size_t count; offset < end && (count = fill(stream, offset, size)) >= size;) {
		const uint8_t *start = buffered_at(stream, offset);
		const uint8_t *found = memmem(start, count, bytes, size);
		if (found) {
			return MIN(offset + (uint64_t)(found - start), end);
		}
		offset += count - size + 1;
	}
	return end;
}
