// The chunks of the PlayStation 2's .hd banks and .sq sequences.
#ifndef FFSND_SONY_CHUNK_H
#define FFSND_SONY_CHUNK_H

#include "formats/reader.h"

// Tags are stored backwards. Each file has a version chunk, and then the header of its kind.
#define SONY_SIGNATURE "IECSsreV"
#define SONY_BANK_HEADER "IECSdaeH"
#define SONY_SEQUENCE_HEADER "IECSuqeS"
#define SONY_HEADER_OFFSET 16
#define SONY_ABSENT UINT32_MAX // as an offset

// A chunk that lists records. Positions count from the start of `file`.
struct sony_table {
	struct reader file;
	size_t start;
	uint32_t count;
};

// Whether the file has that header. Its fields are then next in `fields`.
bool sony_find_header(struct reader file, const char *tags, struct reader *fields);
bool sony_table_open(struct sony_table *table, struct reader file, uint32_t offset,
		     const char *tags);
// False for an empty slot, or one past the table. A record outside the file fails the reader.
bool sony_table_find(const struct sony_table *table, uint32_t index, struct reader *record);

#endif
