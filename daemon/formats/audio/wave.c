#include "formats/audio/wave.h"

#include "formats/audio/channels.h"
#include "formats/audio/codec.h"

#define GSM_BLOCK_SIZE 65
#define GSM_BLOCK_FRAMES 320

uint32_t wave_number(struct reader *reader, const struct wave_format *format, size_t size) {
	return (uint32_t)(format->big_endian ? reader_be(reader, size) : reader_le(reader, size));
}

static void read_pairs(struct reader *reader, struct wave_format *format) {
	format->block_frames = wave_number(reader, format, 2);
	format->pair_count = wave_number(reader, format, 2);
	if (format->pair_count > WAVE_PAIRS_MAX) {
		reader_fail(reader, "%u ADPCM coefficient pairs, expected at most %d",
			    format->pair_count, WAVE_PAIRS_MAX);
		return;
	}
	for (unsigned i = 0; i < format->pair_count; i++) {
		format->pairs[i][0] = (int16_t)wave_number(reader, format, 2);
		format->pairs[i][1] = (int16_t)wave_number(reader, format, 2);
	}
}

// An IMA block is groups of 4 bytes a channel: the first has one frame, and the others eight.
static unsigned block_frames(const struct wave_format *format, unsigned bytes) {
	if (format->tag == WAVE_GSM) {
		return bytes == GSM_BLOCK_SIZE ? GSM_BLOCK_FRAMES : 0;
	}
	unsigned groups = format->channels ? bytes / (4 * format->channels) : 0;
	return groups ? groups * 8 - 7 : 0;
}

uint64_t wave_frames_in(const struct wave_format *format, uint64_t bytes) {
	if (!format->block_size) {
		return 0;
	}
	return bytes / format->block_size * format->block_frames +
	       block_frames(format, bytes % format->block_size);
}

bool wave_format_read(struct reader *reader, struct wave_format *format) {
	format->tag = wave_number(reader, format, 2);
	format->channels = wave_number(reader, format, 2);
	format->rate = wave_number(reader, format, 4);
	reader_skip(reader, 4); // bytes a second, often wrong
	format->block_size = wave_number(reader, format, 2);
	format->bits = wave_number(reader, format, 2);
	if (format->tag == WAVE_MS_ADPCM) {
		reader_skip(reader, 2); // extra bytes
		read_pairs(reader, format);
	} else if (format->tag == WAVE_EXTENSIBLE) {
		reader_skip(reader, 4); // extra bytes, valid bits
		format->speaker_mask = wave_number(reader, format, 4);
		format->tag = wave_number(reader, format, 4); // the first field of a GUID
	}
	if (format->tag == WAVE_IMA_ADPCM || format->tag == WAVE_GSM) {
		format->block_frames = block_frames(format, format->block_size);
	}
	return reader_ok(reader);
}

bool wave_open(struct decoder *decoder, const struct wave_format *format, struct fault *fault) {
	if (format->tag == WAVE_MP2 || format->tag == WAVE_MP3) {
		return mp3_open(decoder, fault);
	}
	if (!decoder_set_shape(decoder, format->rate, format->channels, fault)) {
		return false;
	}
	decoder->shape.channels = channels_from_mask(format->channels, format->speaker_mask);
	if (format->tag == WAVE_IMA_ADPCM || format->tag == WAVE_GSM) {
		return sndfile_open_blocks(decoder, format, fault);
	}
	return format->tag == WAVE_MS_ADPCM ? adpcm_open(decoder, format, fault)
					    : sndfile_open_samples(decoder, format, fault);
}
