// Reads numbers from bytes that cannot be trusted.
//
// Failure is sticky: the first read past the end sets the fault to `corrupt`, with the offset, and
// from then on every read of that reader and of its slices gives zero. So a parser reads a whole
// structure and asks reader_ok() once.
#ifndef FFSND_READER_H
#define FFSND_READER_H

#include <stdint.h>

#include "common/fault.h"

// Copy it to look ahead.
struct reader {
	const uint8_t *bytes;
	size_t size, position;
	uint64_t origin; // where `bytes` lies in the file, for messages
	struct fault *fault;
};

// Clears the fault, which then holds the state of this reader and of all its slices.
struct reader reader_begin(const uint8_t *bytes, size_t size, struct fault *fault);
bool reader_ok(const struct reader *reader);
// Fails with `corrupt` at the present offset, unless it has failed already. Returns false.
bool reader_fail(struct reader *reader, const char *format, ...) PRINTF_LIKE(2);

// 0 after a failure, which ends any loop over it.
size_t reader_left(const struct reader *reader);
// `position` counts from this reader's first byte.
bool reader_seek(struct reader *reader, size_t position);
bool reader_skip(struct reader *reader, size_t size);
// These three move past what they give. NULL, or an empty slice, on failure.
const uint8_t *reader_bytes(struct reader *reader, size_t size);
struct reader reader_slice(struct reader *reader, size_t size);
// Moves only if the next bytes are `text`; a mismatch is no failure.
bool reader_match(struct reader *reader, const char *text);

uint8_t reader_u8(struct reader *reader);
uint16_t reader_le16(struct reader *reader);
uint32_t reader_le32(struct reader *reader);
uint64_t reader_le64(struct reader *reader);
uint16_t reader_be16(struct reader *reader);
uint32_t reader_be32(struct reader *reader);
// An unsigned number of 1 to 8 bytes.
uint64_t reader_le(struct reader *reader, size_t size);
uint64_t reader_be(struct reader *reader, size_t size);

#endif
