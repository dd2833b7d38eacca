#include "formats/audio/walk.h"

#include <inttypes.h>
#include <sys/param.h>

#define FILE_HEADER_SIZE 12
#define CHUNKS_MAX 4096
// Holds all that is wanted of any chunk: 256 pairs of ADPCM coefficients, or a hundred markers.
#define WINDOW_SIZE 4096
// Some writers count their header into the size of the samples.
#define OVERRUN_MAX 128

static struct reader window_at(struct cursor *cursor, uint64_t offset, uint8_t *window,
			       struct fault *fault) {
	cursor->position = offset;
	struct reader reader =
		reader_begin(window, cursor_read(cursor, window, WINDOW_SIZE), fault);
	reader.origin = offset;
	return reader;
}

bool walk_chunks(struct walk *walk, struct fault *fault) {
	uint8_t window[WINDOW_SIZE];
	struct reader reader = window_at(walk->cursor, 0, window, fault);
	walk->big_endian = reader_match(&reader, "RIFX") || reader_match(&reader, "FORM");
	reader_seek(&reader, 4);
	walk->claimed_end =
		(walk->big_endian ? reader_be : reader_le)(&reader, 4) + CHUNK_HEADER_SIZE;

	unsigned style = CHUNK_CLAMPED | (walk->big_endian ? CHUNK_IFF : CHUNK_RIFF);
	uint64_t offset = FILE_HEADER_SIZE;
	for (int i = 0; i < CHUNKS_MAX && reader_ok(&reader); i++) {
		reader = window_at(walk->cursor, offset, window, fault);
		struct chunk chunk;
		if (!chunk_next(&reader, style, &chunk)) {
			break;
		}
		uint64_t size = walk->visit(walk, &chunk);
		offset += CHUNK_HEADER_SIZE + size + size % 2;
	}
	return reader_ok(&reader);
}

uint64_t walk_samples(const struct walk *walk, struct reader *body, uint64_t claimed) {
	uint64_t left = walk->cursor->input.size - body->origin - body->position;
	if (claimed > left + OVERRUN_MAX) {
		reader_fail(body, "cut short: claims %" PRIu64 " bytes of samples, found %" PRIu64,
			    claimed, left);
	}
	return MIN(claimed, left);
}
