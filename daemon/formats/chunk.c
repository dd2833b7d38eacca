#include "formats/chunk.h"

#include <string.h>

#define NAME_SIZE 4

static void read_name(struct reader *reader, char name[NAME_SIZE + 1]) {
	for (size_t i = 0; i < NAME_SIZE; i++) {
		uint8_t letter = reader_u8(reader);
		name[i] = (char)(letter >= ' ' && letter <= '~' ? letter : '?');
	}
	name[NAME_SIZE] = '\0';
}

static bool has_type(const struct chunk *chunk) {
	static const char *const containers[] = {"RIFF", "RIFX", "RF64", "LIST", "FORM", "CAT "};
	for (size_t i = 0; i < COUNT_OF(containers); i++) {
		if (strcmp(chunk->id, containers[i]) == 0) {
			return reader_left(&chunk->body) >= NAME_SIZE;
		}
	}
	return false;
}

bool chunk_next(struct reader *parent, unsigned style, struct chunk *chunk) {
	if (reader_left(parent) < CHUNK_HEADER_SIZE) {
		return false;
	}
	struct reader start = *parent;
	*chunk = (struct chunk){0};
	read_name(parent, chunk->id);
	chunk->size = style & CHUNK_IFF ? reader_be32(parent) : reader_le32(parent);

	size_t left = reader_left(parent);
	if (chunk->size > left && !(style & CHUNK_CLAMPED)) {
		return reader_fail(&start, "cut short: chunk '%s' claims %u bytes, found %zu",
				   chunk->id, chunk->size, left);
	}
	chunk->body = reader_slice(parent, chunk->size < left ? chunk->size : left);
	if (chunk->size % 2 && !(style & CHUNK_UNPADDED) && reader_left(parent)) {
		reader_skip(parent, 1);
	}
	if (has_type(chunk)) {
		read_name(&chunk->body, chunk->type);
	}
	return true;
}

bool chunk_is(const struct chunk *chunk, const char *name) {
	return strcmp(chunk->id, name) == 0 || strcmp(chunk->type, name) == 0;
}

bool chunk_find(struct reader parent, unsigned style, const char *name, struct chunk *chunk) {
	while (chunk_next(&parent, style, chunk)) {
		if (chunk_is(chunk, name)) {
			return true;
		}
	}
	return false;
}

bool chunk_require(struct reader parent, unsigned style, const char *name, struct chunk *chunk) {
	return chunk_find(parent, style, name, chunk) ||
	       reader_fail(&parent, "expected a '%s' chunk", name);
}
