// Each function reads up to the least that the file must hold, so a short one fails the reader.
#include "formats/score/module_length.h"

#include <ctype.h>
#include <string.h>
#include <sys/param.h>

#include "formats/reader.h"

#define MOD_SAMPLES 31
#define MOD_ORDERS 128
#define MOD_PATTERN_BYTES_PER_CHANNEL 256
#define S3M_PARAGRAPH 16
#define XM_VERSION 0x104 // earlier ones have another order
#define XM_SAMPLE_HEADER_SIZE 40
#define IT_HAS_DATA 1
#define IT_IS_COMPRESSED 8

static size_t le_at(struct reader *reader, size_t position, size_t size) {
	reader_seek(reader, position);
	return reader_le(reader, size);
}

static size_t mod_channels(const uint8_t *tag) {
	if (!isdigit(tag[0])) {
		return 4;
	}
	return isdigit(tag[1]) ? 10U * (tag[0] - '0') + (tag[1] - '0') : (size_t)(tag[0] - '0');
}

static void cross_mod(struct reader *reader) {
	size_t samples = 0, last_pattern = 0;
	for (size_t i = 0; i < MOD_SAMPLES; i++) {
		reader_seek(reader, 42 + 30 * i);
		size_t words = reader_be16(reader);
		samples += words > 1 ? 2 * words : 0; // trackers give an empty sample one word
	}
	size_t orders = le_at(reader, 950, 1);
	for (size_t i = 0; i < MIN(orders, MOD_ORDERS); i++) {
		size_t pattern = le_at(reader, 952 + i, 1);
		last_pattern = MAX(last_pattern, pattern);
	}
	reader_seek(reader, 1080);
	const uint8_t *tag = reader_bytes(reader, 4);
	size_t pattern_size = tag ? mod_channels(tag) * MOD_PATTERN_BYTES_PER_CHANNEL : 0;
	reader_skip(reader, (last_pattern + 1) * pattern_size + samples);
}

static void cross_s3m(struct reader *reader) {
	size_t pointers = 0x60 + le_at(reader, 0x20, 2), count = le_at(reader, 0x22, 2);
	for (size_t i = 0; i < count && reader_ok(reader); i++) {
		size_t header = S3M_PARAGRAPH * le_at(reader, pointers + 2 * i, 2);
		size_t length = le_at(reader, header + 16, 4);
		if (header && length && le_at(reader, header, 1) == 1) {
			size_t high = le_at(reader, header + 13, 1);
			reader_seek(reader, S3M_PARAGRAPH * (high << 16 | reader_le16(reader)));
			reader_skip(reader, length);
		}
	}
}

static void cross_xm(struct reader *reader) {
	if (le_at(reader, 58, 2) != XM_VERSION) {
		return;
	}
	size_t at = 60 + le_at(reader, 60, 4);
	size_t patterns = le_at(reader, 70, 2), instruments = le_at(reader, 72, 2);
	for (size_t i = 0; i < patterns && reader_ok(reader); i++) {
		at += le_at(reader, at, 4) + le_at(reader, at + 7, 2);
	}
	for (size_t i = 0; i < instruments && reader_ok(reader); i++) {
		size_t samples = le_at(reader, at + 27, 2), data = 0;
		at += le_at(reader, at, 4);
		for (; samples && reader_ok(reader); samples--, at += XM_SAMPLE_HEADER_SIZE) {
			data += le_at(reader, at, 4);
		}
		at += data;
	}
	reader_seek(reader, at);
}

static void cross_it(struct reader *reader) {
	size_t pointers = 0xc0 + le_at(reader, 0x20, 2) + 4 * le_at(reader, 0x22, 2);
	size_t count = le_at(reader, 0x24, 2);
	for (size_t i = 0; i < count && reader_ok(reader); i++) {
		size_t header = le_at(reader, pointers + 4 * i, 4);
		size_t flags = le_at(reader, header + 0x12, 1),
		       length = le_at(reader, header + 0x30, 4);
		if (header && length && flags & IT_HAS_DATA) {
			reader_seek(reader, le_at(reader, header + 0x48, 4));
			reader_skip(reader, flags & IT_IS_COMPRESSED ? 1 : length);
		}
	}
}

bool module_is_cut_short(const char *format, const uint8_t *bytes, size_t size) {
	static const struct {
		const char *format;
		void (*cross)(struct reader *reader);
	} formats[] = {{"mod", cross_mod}, {"s3m", cross_s3m}, {"xm", cross_xm}, {"it", cross_it}};
	struct fault fault;
	struct reader reader = reader_begin(bytes, size, &fault);
	for (size_t i = 0; i < COUNT_OF(formats); i++) {
		if (strcmp(format, formats[i].format) == 0) {
			formats[i].cross(&reader);
		}
	}
	return !reader_ok(&reader);
}
