#include "formats/audio/tags.h"

#include <string.h>
#include <sys/param.h>

#include "formats/chunk.h"

#define ID3_HEADER_SIZE 10
#define ID3_HAS_EXTENDED_HEADER 0x40
#define ID3_FRAMES_MAX 256
#define ID3V1_SIZE 128
#define ID3V1_FIELD_SIZE 30

// As ID3v2 numbers them.
enum encoding {
	LATIN_1,
	UTF_16, // after a byte order mark
	UTF_16_BE,
	UTF_8,
};

static const struct {
	const char *name, *info, *id3, *old_id3;
} spellings[TAG_COUNT] = {
	{"title", "INAM", "TIT2", "TT2"},
	{"artist", "IART", "TPE1", "TP1"},
	{"album", "IPRD", "TALB", "TAL"},
	{"copyright", "ICOP", "TCOP", "TCR"},
};

const char *tag_name(enum tag tag) {
	return spellings[tag].name;
}

static uint32_t next_character(struct reader *text, enum encoding encoding) {
	if (encoding == LATIN_1 || encoding == UTF_8) {
		return reader_u8(text);
	}
	uint16_t (*next)(struct reader *) = encoding == UTF_16 ? reader_le16 : reader_be16;
	uint32_t unit = next(text);
	return unit >> 10 == 0xd800 >> 10 ? 0x10000 + ((unit & 0x3ff) << 10 | (next(text) & 0x3ff))
					  : unit;
}

static char *put_utf8(char *out, uint32_t character) {
	int more = (character >= 0x80) + (character >= 0x800) + (character >= 0x10000);
	*out++ = (char)((more ? 0xff80 >> more : 0) | character >> 6 * more);
	while (more-- > 0) {
		*out++ = (char)(0x80 | (character >> 6 * more & 0x3f));
	}
	return out;
}

static void set(struct tags *tags, enum tag tag, const void *bytes, size_t size,
		enum encoding encoding) {
	char *start = tags->text[tag], *out = start;
	if (*start) {
		return;
	}
	struct fault ended;
	struct reader text = reader_begin(bytes, size, &ended);
	if (encoding == UTF_16 && reader_le16(&text) == 0xfffe) {
		encoding = UTF_16_BE;
	}
	for (uint32_t character; out + 4 < start + sizeof(tags->text[tag]) &&
				 (character = next_character(&text, encoding));) {
		if (encoding == UTF_8) {
			*out++ = (char)character;
		} else {
			out = put_utf8(out, character);
		}
	}
	while (out > start && out[-1] == ' ') {
		out--;
	}
	*out = '\0';
}

void tags_read_comment(struct tags *tags, const char *comment) {
	for (enum tag tag = 0; tag < TAG_COUNT; tag++) {
		size_t size = strlen(tag_name(tag));
		if (strncasecmp(comment, tag_name(tag), size) == 0 && comment[size] == '=') {
			set(tags, tag, comment + size + 1, strlen(comment + size + 1), UTF_8);
		}
	}
}

void tags_read_info(struct tags *tags, struct reader list) {
	struct fault ignored = {0};
	list.fault = &ignored;
	for (struct chunk chunk; chunk_next(&list, CHUNK_RIFF | CHUNK_CLAMPED, &chunk);) {
		for (enum tag tag = 0; tag < TAG_COUNT; tag++) {
			if (chunk_is(&chunk, spellings[tag].info)) {
				size_t size = reader_left(&chunk.body);
				set(tags, tag, reader_bytes(&chunk.body, size), size, UTF_8);
			}
		}
	}
}

static uint32_t id3_size(const uint8_t *bytes, size_t count, unsigned bits_in_byte) {
	uint32_t size = 0;
	for (size_t i = 0; i < count; i++) {
		size = size << bits_in_byte | bytes[i];
	}
	return size;
}

static size_t read_start(const struct input *input, uint8_t *bytes, size_t capacity) {
	int64_t size = input_read(input, 0, bytes, capacity, &(struct fault){0});
	return size > 0 ? (size_t)size : 0;
}

// A frame's header is a name and a size, of 3 bytes each in version 2, and later of 4, with flags.
static void read_id3_frames(struct tags *tags, struct input frames, unsigned version) {
	size_t width = version == 2 ? 3 : 4, header_size = version == 2 ? 6 : ID3_HEADER_SIZE;
	uint8_t frame[2 * sizeof(tags->text[0])];
	for (unsigned count = 0; count < ID3_FRAMES_MAX; count++) {
		size_t got = read_start(&frames, frame, sizeof(frame));
		if (got <= header_size || !frame[0]) {
			return;
		}
		uint32_t size = id3_size(frame + width, width, version == 4 ? 7 : 8);
		const uint8_t *body = frame + header_size;
		bool is_plain = size > 0 && *body <= UTF_8 && (version == 2 || !body[-1]);
		for (enum tag tag = 0; is_plain && tag < TAG_COUNT; tag++) {
			const char *id = version == 2 ? spellings[tag].old_id3 : spellings[tag].id3;
			if (memcmp(frame, id, width) == 0) {
				set(tags, tag, body + 1, MIN(size, got - header_size) - 1, *body);
			}
		}
		frames = input_slice(&frames, (uint64_t)header_size + size, UINT64_MAX);
	}
}

void tags_read_id3(struct tags *tags, const struct input *file) {
	uint8_t bytes[ID3V1_SIZE];
	if (read_start(file, bytes, sizeof(bytes)) < sizeof(bytes)) {
		return;
	}
	unsigned version = bytes[3];
	if (memcmp(bytes, "ID3", 3) == 0 && version >= 2 && version <= 4) {
		uint64_t start = ID3_HEADER_SIZE;
		if (bytes[5] & ID3_HAS_EXTENDED_HEADER) { // whose size counts itself from version 4
			start += version == 4 ? id3_size(bytes + start, 4, 7)
					      : 4 + (uint64_t)id3_size(bytes + start, 4, 8);
		}
		read_id3_frames(tags, input_slice(file, start, id3_size(bytes + 6, 4, 7)), version);
	}
	struct input end = input_slice(file, file->size - ID3V1_SIZE, ID3V1_SIZE);
	if (read_start(&end, bytes, sizeof(bytes)) == ID3V1_SIZE && memcmp(bytes, "TAG", 3) == 0) {
		for (size_t tag = TAG_TITLE; tag <= TAG_ALBUM; tag++) {
			set(tags, tag, bytes + 3 + tag * ID3V1_FIELD_SIZE, ID3V1_FIELD_SIZE,
			    LATIN_1);
		}
	}
}
