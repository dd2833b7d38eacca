#include "formats/instruments/soundfont.h"

#include <inttypes.h>

#include "formats/chunk.h"

#define LIST_HEADER_SIZE 12
#define PEEK_SIZE 32
#define COMPRESSED_VERSION 3
#define COMPRESSION_RATIO 10
#define TABLES_EXPANSION 40 // FluidSynth unpacks each four-byte generator into a table of all

// Gives the list at `offset`. Its body is cut to what fits in `bytes`.
static bool peek_list(const struct input *input, uint64_t offset, const char *type,
		      uint8_t bytes[PEEK_SIZE], struct chunk *list, struct fault *fault) {
	int64_t got = input_read(input, offset, bytes, PEEK_SIZE, fault);
	if (got < 0) {
		return false;
	}
	struct reader reader = reader_begin(bytes, (size_t)got, fault);
	reader.origin = offset;
	struct reader start = reader;
	if (!chunk_next(&reader, CHUNK_RIFF | CHUNK_CLAMPED, list) || !chunk_is(list, type)) {
		return reader_fail(&start, "expected a '%s' chunk", type);
	}
	uint64_t left = input->size - offset - CHUNK_HEADER_SIZE;
	return list->size <= left ||
	       reader_fail(&start, "cut short: chunk '%s' claims %u bytes, found %" PRIu64, type,
			   list->size, left);
}

bool soundfont_outline(const struct input *input, struct soundfont_outline *outline,
		       struct fault *fault) {
	uint8_t bytes[PEEK_SIZE];
	struct chunk list = {0}, version;
	uint64_t offset = LIST_HEADER_SIZE;
	if (!peek_list(input, 0, "sfbk", bytes, &list, fault) ||
	    !peek_list(input, offset, "INFO", bytes, &list, fault)) {
		return false;
	}
	bool compressed = chunk_find(list.body, CHUNK_RIFF | CHUNK_CLAMPED, "ifil", &version) &&
			  reader_le16(&version.body) == COMPRESSED_VERSION;

	offset += CHUNK_HEADER_SIZE + (uint64_t)list.size;
	if (!peek_list(input, offset, "sdta", bytes, &list, fault)) {
		return false;
	}
	outline->memory = (size_t)list.size * (compressed ? COMPRESSION_RATIO : 1);

	outline->tables_offset = offset + CHUNK_HEADER_SIZE + list.size;
	if (!peek_list(input, outline->tables_offset, "pdta", bytes, &list, fault)) {
		return false;
	}
	outline->memory += (size_t)list.size * TABLES_EXPANSION;
	return true;
}
