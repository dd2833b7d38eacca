#include "formats/audio/audio_fmt.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>

#include "formats/audio/adpcm.h"
#include "formats/audio/codec.h"

#define ENTRY_SIZE_MIN 38

enum game {
	GAME_FF8, // a count, then entries from id 0
	GAME_FF7, // no count, entries from id 1, and 4 more bytes in each
};

// Gives whether the format is one that the games use.
static bool read_entry(struct reader *reader, enum game game, struct audio_entry *entry) {
	entry->size = reader_le32(reader);
	entry->offset = reader_le32(reader);
	entry->loops = reader_u8(reader) != 0;
	reader_skip(reader, game == GAME_FF7 ? 7 : 3);
	entry->loop_start = reader_le32(reader);
	entry->loop_end = reader_le32(reader);

	entry->format_at = (uint32_t)reader->position;
	unsigned tag = reader_le16(reader);
	reader_skip(reader, WAVE_FORMAT_SIZE - 4);
	unsigned extra = reader_le16(reader); // junk with any other tag
	reader_skip(reader, tag == WAVE_MS_ADPCM ? extra : 0);
	entry->format_size = (uint32_t)reader->position - entry->format_at;
	return tag == WAVE_PCM || tag == WAVE_MS_ADPCM;
}

// Neither game's file has a signature. Read as the wrong one's, it runs off its end, or most of
// its entries are nonsense.
static bool read_as(struct audio_fmt *index, struct reader reader, enum game game) {
	size_t total = game == GAME_FF8 ? reader_le16(&reader) + 1U : AUDIO_FMT_ENTRIES_MAX;
	size_t sensible = 0;
	index->count = 0;
	for (unsigned i = 0; i < total && (game == GAME_FF8 || reader_left(&reader)); i++) {
		struct audio_entry entry = {.id = game == GAME_FF7 ? i + 1 : i};
		bool known = read_entry(&reader, game, &entry);
		if (!reader_ok(&reader)) {
			return fault_prefix(reader.fault, "entry %u", entry.id);
		}
		if (entry.size) {
			index->entries[index->count++] = entry;
			sensible += known;
		}
	}
	if (sensible * 2 < index->count || (!sensible && reader_left(&reader))) {
		return fault_set(reader.fault, FAULT_CORRUPT,
				 "expected the audio.fmt of Final Fantasy VII or VIII");
	}
	return reader_ok(&reader);
}

bool audio_fmt_parse(struct audio_fmt *index, const uint8_t *bytes, size_t size,
		     struct fault *fault) {
	*index = (struct audio_fmt){.bytes = bytes};
	index->entries = calloc(size / ENTRY_SIZE_MIN + 1, sizeof(*index->entries));
	if (!index->entries) {
		return fault_no_memory(fault);
	}
	struct fault as_ff7;
	if (read_as(index, reader_begin(bytes, size, fault), GAME_FF8) ||
	    (read_as(index, reader_begin(bytes, size, &as_ff7), GAME_FF7) && index->count)) {
		return true;
	}
	audio_fmt_finish(index);
	return false;
}

void audio_fmt_finish(struct audio_fmt *index) {
	free(index->entries);
	*index = (struct audio_fmt){0};
}

// A loop from the top takes the whole sound, whatever its end says.
static bool set_loop(struct audio_shape *shape, const struct audio_entry *entry,
		     const struct wave_format *format) {
	unsigned sample_size = format->tag == WAVE_MS_ADPCM ? 2 : (format->bits + 7) / 8;
	unsigned frame_size = sample_size * format->channels;
	uint64_t end =
		entry->loop_start && entry->loop_end ? entry->loop_end / frame_size : shape->frames;
	shape->loop = loop_fit(entry->loop_start / frame_size, end, shape->frames);
	return shape->loop.end > 0;
}

struct decoder *audio_fmt_open(const struct audio_fmt *index, const struct audio_entry *entry,
			       const struct input *data, struct fault *fault) {
	struct reader reader =
		reader_begin(index->bytes + entry->format_at, entry->format_size, fault);
	reader.origin = entry->format_at;
	struct wave_format format = {0};
	if (wave_format_read(&reader, &format) && format.tag != WAVE_PCM &&
	    format.tag != WAVE_MS_ADPCM) {
		fault_set(fault, FAULT_CORRUPT, "has encoding 0x%04x, expected PCM or MS-ADPCM",
			  format.tag);
	}
	struct input samples = input_slice(data, entry->offset, entry->size);
	if (samples.size == 0) {
		fault_set(fault, FAULT_CORRUPT,
			  "claims %u bytes at offset %u, in a file of %" PRIu64, entry->size,
			  entry->offset, data->size);
	}
	// audio.dat has no signature, so a first block that is none means that the index is wrong.
	uint8_t pair = 0;
	if (!fault->code && format.tag == WAVE_MS_ADPCM &&
	    input_read(&samples, 0, &pair, 1, fault) > 0 &&
	    pair >= MAX(format.pair_count, MS_ADPCM_PAIRS)) {
		fault_set(fault, FAULT_CORRUPT, "has no ADPCM block at offset %u", entry->offset);
	}
	if (fault->code) {
		fault_prefix(fault, "%s", data->name);
		return NULL;
	}
	struct decoder *decoder = decoder_open_wave(&samples, &format, fault);
	if (!decoder) {
		return NULL;
	}
	codec_check_count(decoder, "bytes of samples", entry->size, samples.size);
	if (entry->loops && !set_loop(&decoder->shape, entry, &format)) {
		fault_set(fault, FAULT_CORRUPT,
			  "%s: its loop, bytes %u to %u, is not within the sound", data->name,
			  entry->loop_start, entry->loop_end);
		decoder_close(decoder);
		return NULL;
	}
	return decoder;
}
