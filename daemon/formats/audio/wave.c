#include "formats/audio/wave.h"

#include <sys/param.h>

#define EXTENSIBLE_SIZE 22

uint32_t wave_number(struct reader *reader, const struct wave_format *format, size_t size) {
	return (uint32_t)(format->big_endian ? reader_be(reader, size) : reader_le(reader, size));
}

// Older and careless writers end the structure early.
static uint32_t optional_number(struct reader *reader, const struct wave_format *format,
				uint32_t otherwise) {
	return reader_left(reader) >= 2 ? wave_number(reader, format, 2) : otherwise;
}

static void read_pairs(struct reader *reader, struct wave_format *format) {
	format->block_frames = optional_number(reader, format, 0);
	unsigned count = optional_number(reader, format, 0);
	format->pair_count = MIN(MIN(count, WAVE_PAIRS_MAX), (unsigned)reader_left(reader) / 4);
	for (unsigned i = 0; i < format->pair_count; i++) {
		format->pairs[i][0] = (int16_t)wave_number(reader, format, 2);
		format->pairs[i][1] = (int16_t)wave_number(reader, format, 2);
	}
}

// Several vendors registered the same encoding.
static unsigned usual_tag(unsigned tag) {
	static const unsigned aliases[][2] = {
		{0x14, WAVE_G726}, {0x17, WAVE_OKI_ADPCM}, {0x32, WAVE_GSM},   {0x40, WAVE_G726},
		{0x64, WAVE_G726}, {0x69, WAVE_IMA_ADPCM}, {0x1500, WAVE_GSM},
	};
	for (size_t i = 0; i < COUNT_OF(aliases); i++) {
		if (aliases[i][0] == tag) {
			return aliases[i][1];
		}
	}
	return tag;
}

bool wave_format_read(struct reader *reader, struct wave_format *format) {
	format->tag = wave_number(reader, format, 2);
	format->channels = wave_number(reader, format, 2);
	format->rate = wave_number(reader, format, 4);
	format->byte_rate = wave_number(reader, format, 4);
	format->block_size = wave_number(reader, format, 2);
	format->bits = optional_number(reader, format, 8);
	optional_number(reader, format, 0); // the count of extra bytes
	if (format->tag == WAVE_EXTENSIBLE && reader_left(reader) >= EXTENSIBLE_SIZE) {
		reader_skip(reader, 2); // valid bits
		format->speaker_mask = wave_number(reader, format, 4);
		uint32_t tag = wave_number(reader, format, 4); // the first field of a GUID
		format->tag = MIN(tag, WAVE_EXTENSIBLE);
		reader_skip(reader, 12);
	} else if (format->tag == WAVE_EXTENSIBLE) {
		format->tag = WAVE_PCM;
	}
	format->tag = usual_tag(format->tag);
	if (format->tag == WAVE_MS_ADPCM) {
		read_pairs(reader, format);
	} else if (format->tag == WAVE_G726 && format->rate) {
		// Writers disagree on `bits`, but not on the bit rate.
		uint64_t bits = (uint64_t)format->byte_rate * 8 / format->rate;
		format->bits = bits >= 2 && bits <= 5 ? (unsigned)bits : format->bits;
	}
	return reader_ok(reader);
}
