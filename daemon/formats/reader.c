#include "formats/reader.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

struct reader reader_begin(const uint8_t *bytes, size_t size, struct fault *fault) {
	fault->code = FAULT_NONE;
	return (struct reader){
		.bytes = size ? bytes : (const uint8_t *)"", .size = size, .fault = fault};
}

bool reader_ok(const struct reader *reader) {
	return reader->fault->code == FAULT_NONE;
}

bool reader_fail(struct reader *reader, const char *format, ...) {
	if (!reader_ok(reader)) {
		return false;
	}
	char reason[256];
	va_list arguments;
	va_start(arguments, format);
	vsnprintf(reason, sizeof(reason), format, arguments);
	va_end(arguments);
	return fault_set(reader->fault, FAULT_CORRUPT, "at offset %" PRIu64 ": %s",
			 reader->origin + reader->position, reason);
}

size_t reader_left(const struct reader *reader) {
	return reader_ok(reader) ? reader->size - reader->position : 0;
}

bool reader_seek(struct reader *reader, size_t position) {
	if (!reader_ok(reader) || position > reader->size) {
		return reader_fail(reader, "points to offset %" PRIu64 ", past the end of the data",
				   reader->origin + position);
	}
	reader->position = position;
	return true;
}

bool reader_skip(struct reader *reader, size_t size) {
	if (!reader_ok(reader) || size > reader_left(reader)) {
		return reader_fail(reader, "cut short: expected %zu bytes, found %zu", size,
				   reader_left(reader));
	}
	reader->position += size;
	return true;
}

const uint8_t *reader_bytes(struct reader *reader, size_t size) {
	const uint8_t *bytes = reader->bytes + reader->position;
	return reader_skip(reader, size) ? bytes : NULL;
}

struct reader reader_slice(struct reader *reader, size_t size) {
	struct reader slice = {
		.bytes = reader->bytes + reader->position,
		.origin = reader->origin + reader->position,
		.fault = reader->fault,
	};
	slice.size = reader_skip(reader, size) ? size : 0;
	return slice;
}

bool reader_match(struct reader *reader, const char *text) {
	size_t size = strlen(text);
	return size <= reader_left(reader) &&
	       memcmp(reader->bytes + reader->position, text, size) == 0 &&
	       reader_skip(reader, size);
}

uint64_t reader_le(struct reader *reader, size_t size) {
	const uint8_t *bytes = reader_bytes(reader, size);
	uint64_t value = 0;
	for (size_t i = size; bytes && i > 0; i--) {
		value = value << 8 | bytes[i - 1];
	}
	return value;
}

uint64_t reader_be(struct reader *reader, size_t size) {
	const uint8_t *bytes = reader_bytes(reader, size);
	uint64_t value = 0;
	for (size_t i = 0; bytes && i < size; i++) {
		value = value << 8 | bytes[i];
	}
	return value;
}

uint8_t reader_u8(struct reader *reader) {
	return (uint8_t)reader_le(reader, 1);
}

uint16_t reader_le16(struct reader *reader) {
	return (uint16_t)reader_le(reader, 2);
}

uint32_t reader_le32(struct reader *reader) {
	return (uint32_t)reader_le(reader, 4);
}

uint64_t reader_le64(struct reader *reader) {
	return reader_le(reader, 8);
}

uint16_t reader_be16(struct reader *reader) {
	return (uint16_t)reader_be(reader, 2);
}

uint32_t reader_be32(struct reader *reader) {
	return (uint32_t)reader_be(reader, 4);
}
