#include "formats/sony_chunk.h"

#define TABLE_HEADER_SIZE 16

bool sony_find_header(struct reader file, const char *tags, struct reader *fields) {
	*fields = file;
	return reader_match(fields, SONY_SIGNATURE) && reader_seek(fields, SONY_HEADER_OFFSET) &&
	       reader_match(fields, tags) && reader_skip(fields, 4);
}

bool sony_table_open(struct sony_table *table, struct reader file, uint32_t offset,
		     const char *tags) {
	*table = (struct sony_table){.file = file, .start = offset};
	if (!reader_seek(&file, offset) || !reader_match(&file, tags)) {
		return reader_fail(&file, "expected a '%s' chunk", tags);
	}
	reader_skip(&file, 4);
	table->count = reader_le32(&file) + 1; // it gives the highest index
	if (table->count > reader_left(&file) / 4) {
		return reader_fail(&file, "cut short: '%s' claims %u records", tags, table->count);
	}
	return reader_ok(&file);
}

bool sony_table_find(const struct sony_table *table, uint32_t index, struct reader *record) {
	if (index >= table->count) {
		return false;
	}
	*record = table->file;
	reader_seek(record, table->start + TABLE_HEADER_SIZE + 4 * (size_t)index);
	uint32_t offset = reader_le32(record);
	return offset != SONY_ABSENT && reader_seek(record, table->start) &&
	       reader_skip(record, offset);
}
