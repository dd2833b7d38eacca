#include "formats/wad.h"

#include <stdlib.h>
#include <strings.h>

#define HEADER_SIZE 12
#define ENTRY_SIZE 16
#define NAME_SIZE 8
#define LUMPS_MAX (1 << 18)

bool wad_recognise(struct reader head) {
	return reader_match(&head, "IWAD") || reader_match(&head, "PWAD");
}

static bool find_entry(const struct input *wad, struct reader entries, const char *name,
		       struct input *lump) {
	bool found = false;
	while (reader_left(&entries) >= ENTRY_SIZE) {
		uint32_t offset = reader_le32(&entries), size = reader_le32(&entries);
		if (strncasecmp((const char *)reader_bytes(&entries, NAME_SIZE), name, NAME_SIZE) ==
		    0) {
			*lump = input_slice(wad, offset, size);
			found = true;
		}
	}
	return found || fault_set(entries.fault, FAULT_UNSUPPORTED, "the WAD has no %s lump", name);
}

bool wad_find_lump(const struct input *wad, const char *name, struct input *lump,
		   struct fault *fault) {
	uint8_t bytes[HEADER_SIZE];
	int64_t size = input_read(wad, 0, bytes, sizeof(bytes), fault);
	if (size < 0) {
		return false;
	}
	struct reader header = reader_begin(bytes, (size_t)size, fault);
	reader_skip(&header, 4);
	uint32_t count = reader_le32(&header), offset = reader_le32(&header);
	struct input directory = input_slice(wad, offset, (uint64_t)count * ENTRY_SIZE);
	if (!reader_ok(&header) || directory.size / ENTRY_SIZE < count) {
		return reader_fail(&header, "cut short: expected a directory of %u lumps at %u",
				   count, offset);
	}
	if (count > LUMPS_MAX) {
		return fault_set(fault, FAULT_LIMIT, "has %u lumps, expected at most %d", count,
				 LUMPS_MAX);
	}
	uint8_t *entries = input_read_all(&directory, directory.size, fault);
	bool ok = entries &&
		  find_entry(wad, reader_begin(entries, directory.size, fault), name, lump);
	free(entries);
	return ok;
}
