#include "formats/riff.h"

#include <ctype.h>
#include <string.h>
#include <sys/param.h>

#define NAME_SIZE 4

// Positions in this file count from the parent's first byte.

static bool has_header_at(const struct reader *parent, size_t position) {
	if (position + CHUNK_HEADER_SIZE > parent->size) {
		return false;
	}
	for (size_t i = 0; i < NAME_SIZE; i++) {
		uint8_t letter = parent->bytes[position + i];
		if (!isalnum(letter) && letter != ' ' && letter != '_') {
			return false;
		}
	}
	return true;
}

static bool has_list_at(const struct reader *parent, size_t position) {
	return position + RIFF_HEADER_SIZE <= parent->size &&
	       (memcmp(parent->bytes + position, "LIST", NAME_SIZE) == 0 ||
		memcmp(parent->bytes + position, "RIFF", NAME_SIZE) == 0);
}

static uint32_t size_at(struct reader parent, size_t position) {
	reader_seek(&parent, position + NAME_SIZE);
	return reader_le32(&parent);
}

// Where the chunk after this one begins, or 0 if its size leads to neither a chunk nor the end.
// Some writers leave out the pad byte after an odd size.
static size_t find_successor(const struct reader *parent, size_t position) {
	uint32_t size = size_at(*parent, position);
	if (size > parent->size - position - CHUNK_HEADER_SIZE) {
		return 0;
	}
	size_t end = position + CHUNK_HEADER_SIZE + size, padded = end + size % 2;
	if (padded >= parent->size) {
		return parent->size;
	}
	// Read a byte late, a header has the low byte of its size in its name, and is far too long.
	if (has_header_at(parent, end) &&
	    (!has_header_at(parent, padded) || size_at(*parent, padded) > parent->size ||
	     has_list_at(parent, end))) {
		return end;
	}
	return has_header_at(parent, padded) ? padded : 0;
}

// The first position from `position` on that is surely a chunk's, or the end.
static size_t resynchronise(const struct reader *parent, size_t position) {
	while (position < parent->size && !has_list_at(parent, position) &&
	       !(has_header_at(parent, position) && find_successor(parent, position))) {
		position++;
	}
	return position;
}

// Where the next list of the same type as this one begins, or the end.
static size_t find_same_list(const struct reader *parent, size_t list) {
	const uint8_t *type = parent->bytes + list + CHUNK_HEADER_SIZE;
	size_t position = list + RIFF_HEADER_SIZE;
	while (position < parent->size &&
	       !(has_list_at(parent, position) &&
		 memcmp(parent->bytes + position + CHUNK_HEADER_SIZE, type, NAME_SIZE) == 0)) {
		position++;
	}
	return position;
}

static bool is_among(const char *names, const uint8_t *name) {
	for (; *names; names += NAME_SIZE) {
		if (memcmp(names, name, NAME_SIZE) == 0) {
			return true;
		}
	}
	return false;
}

struct reader riff_contents(struct reader file, struct warning *warning) {
	reader_skip(&file, NAME_SIZE);
	uint32_t size = reader_le32(&file);
	size_t left = reader_left(&file);
	if (size != left && (size_t)size + size % 2 != left) {
		warning_add(warning, "the RIFF header claims %u bytes, found %zu", size, left);
	}
	reader_skip(&file, NAME_SIZE);
	return reader_slice(&file, reader_left(&file));
}

bool riff_next(struct reader *parent, const char *names, struct chunk *chunk,
	       struct warning *warning) {
	while (reader_left(parent) >= CHUNK_HEADER_SIZE) {
		size_t start = parent->position;
		if (!has_header_at(parent, start)) {
			warning_add(warning, "junk between chunks");
			reader_seek(parent, resynchronise(parent, start));
			continue;
		}
		bool is_list = has_list_at(parent, start);
		const uint8_t *name = parent->bytes + start + (is_list ? CHUNK_HEADER_SIZE : 0);
		bool wanted = is_among(names, name);
		uint32_t size = size_at(*parent, start);
		size_t body = start + (is_list ? RIFF_HEADER_SIZE : CHUNK_HEADER_SIZE);
		size_t next = find_successor(parent, start);
		uint64_t end = (uint64_t)start + CHUNK_HEADER_SIZE + size;
		if (next < body || end < body) {
			warning_add(warning, "a chunk's size disagrees with what follows it");
			if (is_list) {
				// Walking through a list's children also leads to its sibling.
				next = wanted ? find_same_list(parent, start) : body;
				end = next;
			} else {
				// What is not wanted may be no header at all, and overlap a true
				// one.
				next = resynchronise(parent, wanted ? body : start + 1);
				end = MIN(end, next);
			}
		}
		if (wanted) {
			*chunk = (struct chunk){.size = size};
			memcpy(chunk->id, parent->bytes + start, NAME_SIZE);
			memcpy(chunk->type, name, is_list ? NAME_SIZE : 0);
			reader_seek(parent, body);
			chunk->body = reader_slice(parent, (size_t)end - body);
			return reader_seek(parent, next);
		}
		reader_seek(parent, next);
	}
	return false;
}

bool riff_find(struct reader parent, const char *names, struct chunk *chunk,
	       struct warning *warning) {
	return riff_next(&parent, names, chunk, warning);
}

bool riff_require(struct reader parent, const char *name, struct chunk *chunk,
		  struct warning *warning) {
	return riff_find(parent, name, chunk, warning) ||
	       reader_fail(&parent, "expected a '%s' chunk", name);
}
