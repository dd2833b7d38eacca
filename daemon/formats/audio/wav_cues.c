#include "formats/audio/wav_cues.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "formats/chunk.h"

#define POINTS_MAX 1024
#define POINT_SIZE 24
#define LIST_CHUNKS_MAX (4 * POINTS_MAX) // a point may also have a note and a length
#define TEXT_SIZE 256

struct point {
	uint64_t frame;
	uint32_t id;
	char text[TEXT_SIZE];
};

static uint32_t read_number(const struct wav_cues *cues, struct reader *reader) {
	return cues->big_endian ? reader_be32(reader) : reader_le32(reader);
}

// A point has both a position in the order of play and an offset into a block. Most editors write
// the frame in both, and some in only one.
static uint64_t read_frame(const struct wav_cues *cues, struct reader *reader) {
	uint32_t position = read_number(cues, reader);
	reader_skip(reader, 8); // the name and the start of the chunk that it is in
	uint32_t block = read_number(cues, reader), offset = read_number(cues, reader);
	return block || !offset ? position : offset;
}

static void read_labels(const struct wav_cues *cues, struct input_stream *file,
			struct point *points, unsigned count) {
	unsigned style = CHUNK_CLAMPED | (cues->big_endian ? CHUNK_IFF : CHUNK_RIFF);
	uint64_t offset = cues->labels_offset, end = offset + cues->labels_size;
	for (unsigned read = 0; offset < end && read < LIST_CHUNKS_MAX; read++) {
		struct fault ignored;
		struct reader reader = input_stream_reader(
			file, offset, MIN(end - offset, CHUNK_HEADER_SIZE + 4 + TEXT_SIZE - 1),
			&ignored);
		struct chunk chunk;
		if (!chunk_next(&reader, style, &chunk)) {
			return;
		}
		offset += CHUNK_HEADER_SIZE + (uint64_t)chunk.size + chunk.size % 2;
		uint32_t id = read_number(cues, &chunk.body);
		size_t size = reader_left(&chunk.body);
		const uint8_t *text = size ? reader_bytes(&chunk.body, size) : NULL;
		for (unsigned i = 0; text && chunk_is(&chunk, "labl") && i < count; i++) {
			if (points[i].id == id && !points[i].text[0]) {
				memcpy(points[i].text, text, size);
			}
		}
	}
}

static int by_frame(const void *left, const void *right) {
	const struct point *a = left, *b = right;
	if (a->frame != b->frame) {
		return a->frame < b->frame ? -1 : 1;
	}
	return a->id != b->id ? (a->id < b->id ? -1 : 1) : strcmp(a->text, b->text);
}

static struct markers *make_markers(const struct point *points, unsigned count) {
	size_t text = sizeof(struct markers) + count * sizeof(struct marker), size = text;
	for (unsigned i = 0; i < count; i++) {
		size += strlen(points[i].text) + 1;
	}
	struct markers *markers = malloc(size);
	if (!markers) {
		return NULL;
	}
	*markers = (struct markers){size, count};
	for (unsigned i = 0; i < count; i++) {
		size_t text_size = strlen(points[i].text) + 1;
		markers->list[i] = (struct marker){points[i].frame, (uint32_t)text};
		memcpy((char *)markers + text, points[i].text, text_size);
		text += text_size;
	}
	return markers;
}

bool wav_cues_read(const struct wav_cues *cues, struct decoder *decoder,
		   struct input_stream *file) {
	uint64_t frames = decoder->shape.frames;
	struct fault ignored;
	struct reader reader =
		input_stream_reader(file, cues->points_offset,
				    MIN(cues->points_size, 4 + POINTS_MAX * POINT_SIZE), &ignored);
	uint32_t claimed = read_number(cues, &reader);
	unsigned held = (unsigned)MIN(claimed, reader_left(&reader) / POINT_SIZE), count = 0;
	if (held == POINTS_MAX && claimed > held) {
		warning_add(&decoder->warning, "only its first %d cue points count", POINTS_MAX);
	}
	struct point *points = calloc(held + 1, sizeof(*points));
	if (!points) {
		return false;
	}
	for (unsigned i = 0; i < held; i++) {
		uint32_t id = read_number(cues, &reader);
		uint64_t frame = read_frame(cues, &reader);
		// One on the very end goes to the last frame, which playing passes.
		if (frames && frame <= frames) {
			points[count++] = (struct point){MIN(frame, frames - 1), id};
		}
	}
	if (count) {
		read_labels(cues, file, points, count);
		qsort(points, count, sizeof(*points), by_frame);
		decoder->markers = make_markers(points, count);
	}
	free(points);
	return !count || decoder->markers;
}
