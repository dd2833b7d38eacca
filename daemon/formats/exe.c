#include "formats/exe.h"

#include <sys/param.h>

#define HEADERS_SIZE_MAX 8192
#define PE_OFFSET_AT 0x3c
#define PE32_MAGIC 0x10b
#define IMAGE_BASE_AT 28 // in the optional header

static void read_section(struct reader *reader, uint32_t image_base, struct exe_section *section) {
	reader_skip(reader, 12); // name, size in memory
	section->address = image_base + reader_le32(reader);
	section->size = reader_le32(reader);
	section->offset = reader_le32(reader);
	reader_skip(reader, 16);
}

bool exe_open(struct exe *exe, const struct input *input, struct fault *fault) {
	uint8_t headers[HEADERS_SIZE_MAX];
	int64_t size = input_read(input, 0, headers, sizeof(headers), fault);
	if (size < 0) {
		return false;
	}
	struct reader reader = reader_begin(headers, (size_t)size, fault);
	if (!reader_match(&reader, "MZ") || !reader_seek(&reader, PE_OFFSET_AT) ||
	    !reader_seek(&reader, reader_le32(&reader)) || !reader_match(&reader, "PE")) {
		return reader_fail(&reader, "expected a Windows program");
	}
	reader_skip(&reader, 4); // the rest of the signature, the machine
	*exe = (struct exe){.input = input, .section_count = reader_le16(&reader)};
	reader_skip(&reader, 12);
	size_t optional_size = reader_le16(&reader);
	reader_skip(&reader, 2);

	struct reader optional = reader_slice(&reader, optional_size);
	if (reader_le16(&optional) != PE32_MAGIC || exe->section_count > EXE_SECTIONS_MAX) {
		return reader_fail(&optional, "expected a 32-bit Windows program");
	}
	reader_seek(&optional, IMAGE_BASE_AT);
	uint32_t image_base = reader_le32(&optional);
	for (unsigned i = 0; i < exe->section_count; i++) {
		read_section(&reader, image_base, &exe->sections[i]);
	}
	return reader_ok(&reader);
}

struct reader exe_read(const struct exe *exe, uint32_t address, uint8_t *bytes, size_t size,
		       struct fault *fault) {
	struct reader reader = reader_begin(bytes, size, fault);
	for (unsigned i = 0; i < exe->section_count; i++) {
		const struct exe_section *section = &exe->sections[i];
		uint32_t within = address - section->address;
		if (within < section->size) {
			reader.origin = (uint64_t)section->offset + within;
			int64_t got = input_read(exe->input, reader.origin, bytes,
						 MIN(size, section->size - within), fault);
			reader.size = (size_t)MAX(got, 0);
			return reader;
		}
	}
	fault_set(fault, FAULT_CORRUPT, "has nothing at address 0x%x", address);
	return reader;
}
