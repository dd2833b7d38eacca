#include "formats/instruments/font_file.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "formats/instruments/dls.h"
#include "formats/instruments/soundfont.h"
#include "formats/riff.h"

static bool load_dls(struct font *font, const struct input *input, struct fault *fault) {
	if (!budget_reserve(font->budget, input->size, fault)) {
		return false;
	}
	uint8_t *bytes = input_read_all(input, DLS_FILE_MAX, fault);
	bool ok = bytes && dls_parse(font, reader_begin(bytes, input->size, fault));
	free(bytes);
	budget_release(font->budget, input->size);
	return ok;
}

// The samples are played where they lie in the file's bytes.
static bool load_soundfont(struct font *font, const struct input *input, struct fault *fault) {
	size_t size = input->size < SIZE_MAX / 2 ? input->size : SIZE_MAX / 2;
	uint8_t *bytes = font_allocate(font, size + sizeof(int16_t) * FONT_SAMPLE_MARGIN, 1, fault);
	return bytes && input_read(input, 0, bytes, size, fault) >= 0 &&
	       soundfont_parse(font, bytes, size, fault);
}

static bool load(struct font *font, const struct input *input, struct fault *fault) {
	char header[RIFF_HEADER_SIZE] = {0};
	if (input_read(input, 0, header, sizeof(header), fault) < 0) {
		return false;
	}
	bool is_riff = memcmp(header, "RIFF", 4) == 0;
	if (is_riff && input->size < sizeof(header)) {
		return fault_set(fault, FAULT_CORRUPT, "at offset %" PRIu64 ": cut short",
				 input->size);
	}
	if (is_riff && memcmp(header + CHUNK_HEADER_SIZE, "DLS ", 4) == 0) {
		return load_dls(font, input, fault);
	}
	if (is_riff && memcmp(header + CHUNK_HEADER_SIZE, "sfbk", 4) == 0) {
		return load_soundfont(font, input, fault);
	}
	return fault_set(fault, FAULT_UNSUPPORTED, "expected an SF2, SF3 or DLS instrument bank");
}

bool font_load(struct font *font, const struct input *input, struct budget *budget,
	       struct fault *fault) {
	*font = (struct font){.budget = budget};
	fault->code = FAULT_NONE;
	if (!load(font, input, fault)) {
		font_free(font);
		return false;
	}
	return true;
}
