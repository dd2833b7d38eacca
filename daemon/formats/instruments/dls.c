#include "formats/instruments/dls.h"

#include <stdlib.h>
#include <sys/param.h>

#include "formats/audio/decoder.h"
#include "formats/instruments/dls_articulation.h"
#include "formats/midi.h"
#include "formats/riff.h"

#define ITEMS_MAX 65536 // of instruments, of regions and of waves
#define WAVE_NAMES "waveWAVE"
#define REGION_NAMES "rgn rgn2"
#define GAIN_UNITS_PER_DB 655360.0F
#define BANK_DRUMS (1U << 31)
#define BANK_128 0x8080 // either byte: where a converted SoundFont has its kits
#define LOOP_UNTIL_RELEASE 1
#define MIDDLE_C 60
#define ANY_RATE 44100 // for decoders, which have limits that a synthesiser has not

// Bytes.
#define SAMPLING_HEADER_SIZE 20
#define LOOP_SIZE 16
#define POOL_TABLE_HEADER_SIZE 8
#define REGION_RANGES_SIZE 8
#define REGION_HEADER_SIZE 12
#define LINK_SIZE 12
#define INSTRUMENT_HEADER_SIZE 12

// A `wsmp` chunk: how a wave is played.
struct sampling {
	uint8_t root_key;
	uint32_t loop_start, loop_length;
	struct dls_voicing voicing;
};

struct wave {
	uint64_t offset; // in the pool
	struct font_sample sample;
	struct sampling sampling;
};

struct dls {
	struct font *font;
	struct warning *warning;
	struct fault *fault;
	struct wave *waves; // in the pool's order
	size_t wave_count;
	struct reader cues; // the pool table's offsets, if there is one
	struct font_zone
		*zones; // each has the font's sample of the same index, as a loop is a sample's
};

static bool count_chunks(struct dls *dls, struct reader list, const char *names, const char *items,
			 size_t *count) {
	for (struct chunk chunk;
	     *count <= ITEMS_MAX && riff_next(&list, names, &chunk, dls->warning);) {
		++*count;
	}
	return *count <= ITEMS_MAX ||
	       fault_set(dls->fault, FAULT_LIMIT, "has more than %d %s", ITEMS_MAX, items);
}

static void read_loop(struct dls *dls, struct reader fields, uint32_t header_size,
		      struct sampling *sampling) {
	if (header_size < SAMPLING_HEADER_SIZE || header_size > fields.size - LOOP_SIZE) {
		warning_add(dls->warning, "a 'wsmp' chunk gives a wrong size for its header");
		header_size = SAMPLING_HEADER_SIZE;
	}
	if (fields.size < header_size + LOOP_SIZE) {
		warning_add(dls->warning, "a 'wsmp' chunk lacks its loop");
		return;
	}
	reader_seek(&fields, header_size + 4); // past the loop's size
	bool until_release = reader_le32(&fields) == LOOP_UNTIL_RELEASE;
	sampling->loop_start = reader_le32(&fields);
	sampling->loop_length = reader_le32(&fields);
	if (sampling->loop_length > 0) {
		sampling->voicing.loop_mode = until_release ? FONT_LOOP_UNTIL_RELEASE : FONT_LOOP;
	}
}

// Leaves `sampling` as it is if `parent` has none.
static void read_sampling(struct dls *dls, struct reader parent, struct sampling *sampling) {
	struct chunk chunk;
	if (!riff_find(parent, "wsmp", &chunk, dls->warning)) {
		return;
	}
	struct fault cut = {0}; // the fields that are missing read as 0
	struct reader fields = chunk.body;
	fields.fault = &cut;
	uint32_t header_size = reader_le32(&fields);
	unsigned root_key = reader_le16(&fields);
	if (reader_ok(&fields)) {
		*sampling = (struct sampling){.root_key = MIN(root_key, MIDI_MAX)};
		sampling->voicing.cents = (int16_t)reader_le16(&fields);
		sampling->voicing.gain_db =
			(float)(int32_t)reader_le32(&fields) / GAIN_UNITS_PER_DB;
	}
	reader_skip(&fields, 4); // options
	if (reader_le32(&fields) > 0) {
		read_loop(dls, chunk.body, header_size, sampling);
	} else if (!reader_ok(&fields)) {
		warning_add(dls->warning, "a 'wsmp' chunk is cut short");
	}
}

// A wave that cannot be decoded is left without data. Fails only for lack of memory.
static bool read_wave(struct dls *dls, struct reader list, struct wave *wave) {
	struct chunk shape, data, fact;
	struct wave_format format = {0};
	struct fault damage = {0};
	if (!riff_find(list, "fmt ", &shape, dls->warning) ||
	    !riff_find(list, "data", &data, dls->warning) || data.body.size == 0) {
		warning_add(dls->warning, "a wave is empty");
		return true;
	}
	shape.body.fault = &damage;
	struct input input = input_from_bytes(data.body.bytes, data.body.size);
	struct decoder *decoder = NULL;
	if (wave_format_read(&shape.body, &format) && format.rate > 0) {
		wave->sample.rate = format.rate;
		format.rate = ANY_RATE;
		decoder = decoder_open_wave(&input, &format, &damage);
	}
	if (!decoder) {
		warning_add(dls->warning, "a wave in format 0x%x cannot be decoded", format.tag);
		return true;
	}
	bool ok = font_decode_sample(dls->font, decoder, &wave->sample, dls->fault);
	decoder_close(decoder);
	// `fact` says how much of a compressed wave's last block is padding.
	if (riff_find(list, "fact", &fact, dls->warning) && fact.body.size >= 4) {
		uint32_t frames = reader_le32(&fact.body);
		if (frames > 0 && frames < wave->sample.frames &&
		    wave->sample.frames - frames < format.block_frames) {
			wave->sample.frames = frames;
		}
	}
	wave->sampling.root_key = MIDDLE_C;
	read_sampling(dls, list, &wave->sampling);
	return ok;
}

static bool read_waves(struct dls *dls, struct reader pool) {
	size_t count = 0;
	if (!count_chunks(dls, pool, WAVE_NAMES, "waves", &count) ||
	    !(dls->waves = font_allocate(dls->font, count, sizeof(*dls->waves), dls->fault))) {
		return false;
	}
	for (struct chunk list;
	     dls->wave_count < count && riff_next(&pool, WAVE_NAMES, &list, dls->warning);) {
		struct wave *wave = &dls->waves[dls->wave_count++];
		wave->offset = list.body.origin - RIFF_HEADER_SIZE - pool.origin;
		if (!read_wave(dls, list.body, wave)) {
			return false;
		}
	}
	return true;
}

static void read_pool_table(struct dls *dls, struct reader chunks) {
	struct chunk chunk;
	dls->cues = reader_slice(&chunks, 0);
	if (!riff_find(chunks, "ptbl", &chunk, dls->warning) ||
	    chunk.body.size < POOL_TABLE_HEADER_SIZE) {
		warning_add(dls->warning, "no pool table");
		return;
	}
	struct reader *table = &chunk.body;
	uint32_t header_size = reader_le32(table), count = reader_le32(table);
	if (header_size < POOL_TABLE_HEADER_SIZE || header_size > table->size ||
	    (table->size - header_size) / sizeof(uint32_t) != count) {
		warning_add(dls->warning, "the pool table's header disagrees with its size");
		header_size = POOL_TABLE_HEADER_SIZE;
	}
	reader_seek(table, header_size);
	dls->cues = reader_slice(table, reader_left(table));
}

static int compare_offset(const void *key, const void *wave) {
	uint64_t a = *(const uint64_t *)key, b = ((const struct wave *)wave)->offset;
	return a < b ? -1 : a > b;
}

// Where the pool table is of no use, its entries are taken to be in the pool's order.
static const struct wave *find_wave(struct dls *dls, uint32_t index) {
	struct reader cues = dls->cues;
	if (index < cues.size / sizeof(uint32_t)) {
		reader_seek(&cues, index * sizeof(uint32_t));
		uint64_t offset = reader_le32(&cues);
		const struct wave *wave = bsearch(&offset, dls->waves, dls->wave_count,
						  sizeof(*wave), compare_offset);
		if (wave) {
			return wave;
		}
		warning_add(dls->warning, "an entry of the pool table points to no wave");
	}
	if (index >= dls->wave_count) {
		warning_add(dls->warning, "a region plays wave %u of %zu", index, dls->wave_count);
		return NULL;
	}
	return &dls->waves[index];
}

static struct font_range read_range(struct reader *fields) {
	struct font_range range = {.is_set = true, .low = reader_le16(fields)};
	range.high = reader_le16(fields);
	return range;
}

// Adds a zone, unless the region has nothing to play.
static void read_region(struct dls *dls, struct reader list, struct dls_articulation articulation) {
	struct font *font = dls->font;
	struct chunk header, link;
	if (!riff_find(list, "rgnh", &header, dls->warning) ||
	    header.body.size < REGION_RANGES_SIZE ||
	    !riff_find(list, "wlnk", &link, dls->warning) || link.body.size < LINK_SIZE) {
		warning_add(dls->warning, "a region lacks its header or its link to a wave");
		return;
	}
	reader_skip(&link.body, 8); // options, phase group and channel
	const struct wave *wave = find_wave(dls, reader_le32(&link.body));
	if (!wave || !wave->sample.data) {
		return;
	}
	struct sampling sampling = wave->sampling;
	read_sampling(dls, list, &sampling);
	struct font_zone *zone = &dls->zones[font->sample_count];
	struct font_sample *sample = &font->samples[font->sample_count++];
	*sample = wave->sample;
	sample->root_key = sampling.root_key;
	if (sampling.loop_length > 0) {
		font_set_loop(font, sample, sampling.loop_start,
			      (int64_t)sampling.loop_start + sampling.loop_length);
	}

	zone->sample = sample;
	zone->keys = read_range(&header.body);
	zone->velocities = read_range(&header.body);
	// Level 1 has no velocity ranges, and some banks say so with 0 to 0.
	zone->velocities.is_set = zone->velocities.high > 0;
	if (header.body.size >= REGION_HEADER_SIZE) {
		reader_skip(&header.body, 2); // options
		sampling.voicing.key_group = reader_le16(&header.body);
	}
	dls_articulation_read(&articulation, list, dls->warning);
	dls_articulation_apply(&articulation, sampling.voicing, font, zone, dls->fault);
}

static void read_instrument(struct dls *dls, struct reader list) {
	struct font *font = dls->font;
	struct chunk header, regions, region;
	if (!riff_find(list, "insh", &header, dls->warning) ||
	    header.body.size < INSTRUMENT_HEADER_SIZE ||
	    !riff_find(list, "lrgn", &regions, dls->warning)) {
		warning_add(dls->warning, "an instrument lacks its header or its regions");
		return;
	}
	uint32_t claimed = reader_le32(&header.body);
	uint32_t bank = reader_le32(&header.body), program = reader_le32(&header.body);
	struct dls_articulation articulation = dls_articulation_default();
	dls_articulation_read(&articulation, list, dls->warning);
	size_t first = font->sample_count, found = 0;
	for (; riff_next(&regions.body, REGION_NAMES, &region, dls->warning); found++) {
		read_region(dls, region.body, articulation);
	}
	if (found != claimed) {
		warning_add(dls->warning, "an instrument's count of regions is wrong");
	}
	font->presets[font->preset_count++] = (struct font_preset){
		.patch = {.drums = bank & (BANK_DRUMS | BANK_128),
			  .bank = bank >> 8 & MIDI_MAX,
			  .bank_low = bank & MIDI_MAX,
			  .program = program & MIDI_MAX},
		.zones = {.zones = dls->zones + first, .count = font->sample_count - first},
	};
}

static bool read_instruments(struct dls *dls, struct reader list, struct reader chunks) {
	struct font *font = dls->font;
	struct chunk instrument, regions, header;
	size_t count = 0, region_count = 0;
	if (!count_chunks(dls, list, "ins ", "instruments", &count)) {
		return false;
	}
	for (struct reader ahead = list; riff_next(&ahead, "ins ", &instrument, dls->warning);) {
		if (riff_find(instrument.body, "lrgn", &regions, dls->warning) &&
		    !count_chunks(dls, regions.body, REGION_NAMES, "regions", &region_count)) {
			return false;
		}
	}
	if (riff_find(chunks, "colh", &header, dls->warning) && header.body.size >= 4 &&
	    reader_le32(&header.body) != count) {
		warning_add(dls->warning, "the count of instruments is wrong");
	}
	font->presets = font_allocate(font, count, sizeof(*font->presets), dls->fault);
	font->samples = font_allocate(font, region_count, sizeof(*font->samples), dls->fault);
	dls->zones = font_allocate(font, region_count, sizeof(*dls->zones), dls->fault);
	if (!font->presets || !font->samples || !dls->zones) {
		return false;
	}
	for (struct reader ahead = list; riff_next(&ahead, "ins ", &instrument, dls->warning);) {
		read_instrument(dls, instrument.body);
	}
	if (font->sample_count == 0) {
		const char *reason = warning_text(dls->warning);
		return reader_fail(&list, "expected an instrument with a wave to play%s%s",
				   reason ? ": " : "", reason ? reason : "");
	}
	return reader_ok(&list);
}

bool dls_parse(struct font *font, struct reader file) {
	struct dls dls = {.font = font, .warning = &font->warning, .fault = file.fault};
	font->is_dls = true;
	struct reader chunks = riff_contents(file, dls.warning);
	struct chunk pool, instruments;
	read_pool_table(&dls, chunks);
	return riff_require(chunks, "lins", &instruments, dls.warning) &&
	       riff_require(chunks, "wvpl", &pool, dls.warning) && read_waves(&dls, pool.body) &&
	       read_instruments(&dls, instruments.body, chunks);
}
