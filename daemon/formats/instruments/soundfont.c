#include "formats/instruments/soundfont.h"

#include <endian.h>
#include <string.h>
#include <sys/param.h>

#include "formats/audio/decoder.h"
#include "formats/midi.h"
#include "formats/riff.h"

// The sizes of records.
#define PRESET_SIZE 38
#define INSTRUMENT_SIZE 22
#define ZONE_SIZE 4
#define GENERATOR_SIZE 4
#define MODULATOR_SIZE 10
#define SAMPLE_SIZE 46
#define NAME_SIZE 20

#define RECORDS_MAX 65536 // indices have 16 bits
#define ZONE_GENERATORS_MAX 256
#define DRUM_BANK 128
#define SAMPLE_VORBIS 0x10
#define SAMPLE_ROM 0x8000
#define MIDDLE_C 60
#define SOURCE_CURVE_SHIFT 10
#define SOURCE_CURVES 4
// The sound cards that fonts were made for applied this much of an attenuation.
#define ATTENUATION_SCALE 0.4F

#define BIT(generator) (1ULL << (generator))
#define UNUSED_GENERATORS (BIT(14) | BIT(18) | BIT(19) | BIT(20) | BIT(42) | BIT(49) | BIT(55))
#define INSTRUMENT_ONLY_GENERATORS \
	(BIT(GENERATOR_START) | BIT(GENERATOR_END) | BIT(GENERATOR_LOOP_START) | \
	 BIT(GENERATOR_LOOP_END) | BIT(GENERATOR_START_COARSE) | BIT(GENERATOR_END_COARSE) | \
	 BIT(GENERATOR_LOOP_START_COARSE) | BIT(GENERATOR_LOOP_END_COARSE) | BIT(GENERATOR_KEY) | \
	 BIT(GENERATOR_VELOCITY) | BIT(GENERATOR_LOOP_MODE) | BIT(GENERATOR_EXCLUSIVE_CLASS) | \
	 BIT(GENERATOR_ROOT_KEY))

// A chunk of records. The last of them only marks where the one before it ends.
struct table {
	struct reader bytes;
	size_t record_size, count;
};

// Presets and instruments are both lists of zones, each kind in tables of its own.
struct level {
	bool is_preset;
	struct table zone_table, generator_table, modulator_table;
	struct font_zone *zones;
	bool *links; // for each zone: whether it names something to play, even if that is missing
	size_t zone_count;
	// Where the next zone's go. Both have room for a whole table.
	struct font_generator *generators;
	struct font_modulator *modulators;
	size_t generators_left, modulators_left;
};

struct soundfont {
	struct font *font;
	struct fault *fault;
	struct reader tables;
	uint8_t *sample_bytes, *low_bytes;
	size_t sample_size, low_size;
	struct font_zones *instruments;
	size_t instrument_count;
};

static bool find_table(struct soundfont *file, const char *name, size_t record_size, bool required,
		       struct table *table) {
	struct warning *warning = &file->font->warning;
	struct chunk chunk;
	*table = (struct table){.record_size = record_size};
	if (!riff_find(file->tables, name, &chunk, warning)) {
		warning_add(warning, "no '%s' chunk", name);
		struct reader list = file->tables;
		list.origin -= RIFF_HEADER_SIZE;
		return !required || reader_fail(&list, "expected a '%s' chunk", name);
	}
	if (chunk.body.size % record_size) {
		warning_add(warning, "the '%s' chunk ends inside a record", name);
	}
	table->bytes = chunk.body;
	table->count = MIN(chunk.body.size / record_size, RECORDS_MAX);
	return true;
}

static struct reader record_at(const struct table *table, size_t index, size_t offset) {
	struct reader record = table->bytes;
	reader_seek(&record, index * table->record_size + offset);
	return record;
}

struct span {
	size_t first, count;
};

// A record has the index of its first item, and its items end where the next record's begin.
static struct span read_span(struct soundfont *file, const struct table *table, size_t index,
			     size_t offset, size_t item_count) {
	struct reader this = record_at(table, index, offset),
		      next = record_at(table, index + 1, offset);
	size_t first = reader_le16(&this), end = reader_le16(&next);
	if (first > end || end > item_count) {
		warning_add(&file->font->warning, "an index points outside its table");
		end = MIN(end, item_count);
	}
	return first < end ? (struct span){first, end - first} : (struct span){0};
}

static bool decode_vorbis(struct soundfont *file, struct font_sample *sample, size_t start,
			  size_t end) {
	// Some writers give the last byte as the end. A byte too many does no harm.
	struct input input = input_from_bytes(file->sample_bytes + start,
					      MIN(end + 1, file->sample_size) - start);
	struct fault damage = {0};
	struct decoder *decoder = decoder_open(&input, NULL, &damage);
	bool ok = !decoder || font_decode_sample(file->font, decoder, sample, file->fault);
	decoder_close(decoder);
	return ok;
}

static void point_to_pcm(struct soundfont *file, struct font_sample *sample, size_t start,
			 size_t end) {
	size_t available = file->sample_size / sizeof(int16_t);
	if (end > available) {
		warning_add(&file->font->warning, "a sample goes past the end of the data");
		end = available;
	}
	if (start >= end) {
		return;
	}
	sample->data = (int16_t *)(void *)file->sample_bytes + start;
	sample->frames = (uint32_t)(end - start);
	if (file->low_bytes && end <= file->low_size) {
		sample->low_bytes = file->low_bytes + start;
	}
}

static bool read_sample(struct soundfont *file, struct reader fields, struct font_sample *sample) {
	uint32_t start = reader_le32(&fields), end = reader_le32(&fields);
	int64_t loop_start = reader_le32(&fields), loop_end = reader_le32(&fields);
	sample->rate = reader_le32(&fields);
	uint8_t root_key = reader_u8(&fields);
	sample->root_key = root_key <= MIDI_MAX ? root_key : MIDDLE_C;
	sample->cents = (int8_t)reader_u8(&fields);
	reader_skip(&fields, 2); // the other half of a stereo pair, which has a zone of its own
	unsigned type = reader_le16(&fields);
	if (type & SAMPLE_ROM || sample->rate == 0 || start >= end || start >= file->sample_size) {
		return true;
	}
	if (!(type & SAMPLE_VORBIS)) {
		point_to_pcm(file, sample, start, end);
		font_set_loop(file->font, sample, loop_start - start, loop_end - start);
		return true;
	}
	bool ok = decode_vorbis(file, sample, start, end);
	font_set_loop(file->font, sample, loop_start, loop_end);
	return ok;
}

static bool read_samples(struct soundfont *file) {
	struct font *font = file->font;
	struct table table;
	if (!find_table(file, "shdr", SAMPLE_SIZE, true, &table) ||
	    !(font->samples =
		      font_allocate(font, table.count, sizeof(*font->samples), file->fault))) {
		return false;
	}
	// The last record is read too, in case the one that should follow it is missing.
	for (font->sample_count = 0; font->sample_count < table.count; font->sample_count++) {
		if (!read_sample(file, record_at(&table, font->sample_count, NAME_SIZE),
				 &font->samples[font->sample_count])) {
			return false;
		}
	}
	return true;
}

static void link_zone(struct soundfont *file, const struct level *level, struct font_zone *zone,
		      size_t index) {
	struct font *font = file->font;
	if (level->is_preset && index < file->instrument_count) {
		zone->instrument = &file->instruments[index];
	} else if (!level->is_preset && index < font->sample_count && font->samples[index].data) {
		zone->sample = &font->samples[index];
	} else {
		warning_add(&font->warning, "a zone's %s is missing or empty",
			    level->is_preset ? "instrument" : "sample");
	}
}

// Gives whether the zone names something to play, which is its last generator.
static bool read_generators(struct soundfont *file, struct level *level, struct span span,
			    struct font_zone *zone) {
	uint64_t ignored = UNUSED_GENERATORS | BIT(GENERATOR_INSTRUMENT) | BIT(GENERATOR_SAMPLE) |
			   (level->is_preset ? INSTRUMENT_ONLY_GENERATORS : 0);
	zone->generators = level->generators;
	for (size_t i = 0; i < MIN(span.count, ZONE_GENERATORS_MAX); i++) {
		struct reader fields = record_at(&level->generator_table, span.first + i, 0);
		uint16_t type = reader_le16(&fields), value = reader_le16(&fields);
		if (type == (level->is_preset ? GENERATOR_INSTRUMENT : GENERATOR_SAMPLE)) {
			link_zone(file, level, zone, value);
			return true;
		}
		if (type == GENERATOR_KEY_RANGE || type == GENERATOR_VELOCITY_RANGE) {
			*(type == GENERATOR_KEY_RANGE ? &zone->keys : &zone->velocities) =
				(struct font_range){true, value & 0xff, value >> 8};
		} else if (type < GENERATOR_COUNT && !(ignored & BIT(type)) &&
			   level->generators_left > 0) {
			if (type ==
			    GENERATOR_LOOP_MODE) { // 2 means no loop, but not to every FluidSynth
				value = value & FONT_LOOP ? value & FONT_LOOP_UNTIL_RELEASE
							  : FONT_NO_LOOP;
			}
			float scale = type == GENERATOR_ATTENUATION ? ATTENUATION_SCALE : 1;
			*level->generators++ =
				(struct font_generator){type, (float)(int16_t)value * scale};
			level->generators_left--;
			zone->generator_count++;
		}
	}
	return false;
}

static void read_modulators(struct level *level, struct span span, struct font_zone *zone) {
	zone->modulators = level->modulators;
	for (size_t i = 0; i < MIN(span.count, FONT_MODULATORS_MAX) && level->modulators_left > 0;
	     i++) {
		struct reader fields = record_at(&level->modulator_table, span.first + i, 0);
		struct font_modulator modulator = {.source = reader_le16(&fields)};
		modulator.generator = reader_le16(&fields);
		modulator.amount = (int16_t)reader_le16(&fields);
		modulator.amount_source = reader_le16(&fields);
		if (reader_le16(&fields) != 0) { // a transform, which only some FluidSynths have
			modulator.amount = 0;
		}
		if (modulator.generator < GENERATOR_COUNT && modulator.source != 0 &&
		    MAX(modulator.source, modulator.amount_source) >> SOURCE_CURVE_SHIFT <
			    SOURCE_CURVES) {
			*level->modulators++ = modulator;
			level->modulators_left--;
			zone->modulator_count++;
		}
	}
}

static bool read_zones(struct soundfont *file, struct level *level) {
	struct font *font = file->font;
	bool is_preset = level->is_preset;
	if (!find_table(file, is_preset ? "pbag" : "ibag", ZONE_SIZE, true, &level->zone_table) ||
	    !find_table(file, is_preset ? "pgen" : "igen", GENERATOR_SIZE, true,
			&level->generator_table) ||
	    !find_table(file, is_preset ? "pmod" : "imod", MODULATOR_SIZE, false,
			&level->modulator_table)) {
		return false;
	}
	size_t count = level->zone_count = MAX(level->zone_table.count, 1) - 1;
	size_t generators = level->generators_left = level->generator_table.count;
	size_t modulators = level->modulators_left = level->modulator_table.count;
	level->zones = font_allocate(font, count, sizeof(*level->zones), file->fault);
	level->links = font_allocate(font, count, sizeof(*level->links), file->fault);
	level->generators =
		font_allocate(font, generators, sizeof(*level->generators), file->fault);
	level->modulators =
		font_allocate(font, modulators, sizeof(*level->modulators), file->fault);
	if (!level->zones || !level->links || !level->generators || !level->modulators) {
		return false;
	}
	for (size_t i = 0; i < count; i++) {
		struct font_zone *zone = &level->zones[i];
		level->links[i] = read_generators(
			file, level, read_span(file, &level->zone_table, i, 0, generators), zone);
		read_modulators(level, read_span(file, &level->zone_table, i, 2, modulators), zone);
	}
	return true;
}

// A first zone that plays nothing is the global one.
static struct font_zones list_zones(const struct level *level, struct span span) {
	struct font_zones list = {.zones = level->zones + span.first, .count = span.count};
	if (span.count > 0 && !level->links[span.first]) {
		list.global = list.zones;
	}
	return list;
}

static bool read_instruments(struct soundfont *file) {
	struct level level = {.is_preset = false};
	struct table table;
	if (!find_table(file, "inst", INSTRUMENT_SIZE, true, &table) || !read_zones(file, &level) ||
	    !(file->instruments = font_allocate(file->font, table.count, sizeof(*file->instruments),
						file->fault))) {
		return false;
	}
	for (size_t i = 0; i + 1 < table.count; i++) {
		file->instruments[file->instrument_count++] =
			list_zones(&level, read_span(file, &table, i, NAME_SIZE, level.zone_count));
	}
	return true;
}

static bool read_presets(struct soundfont *file) {
	struct font *font = file->font;
	struct level level = {.is_preset = true};
	struct table table;
	if (!find_table(file, "phdr", PRESET_SIZE, true, &table) || !read_zones(file, &level) ||
	    !(font->presets =
		      font_allocate(font, table.count, sizeof(*font->presets), file->fault))) {
		return false;
	}
	for (size_t i = 0; i + 1 < table.count; i++) {
		struct reader fields = record_at(&table, i, NAME_SIZE);
		unsigned program = reader_le16(&fields), bank = reader_le16(&fields);
		if (program <= MIDI_MAX && bank <= DRUM_BANK) { // no message selects any other
			font->presets[font->preset_count++] = (struct font_preset){
				.patch = {.drums = bank == DRUM_BANK,
					  .bank = bank & MIDI_MAX,
					  .program = program},
				.zones =
					list_zones(&level, read_span(file, &table, i, NAME_SIZE + 4,
								     level.zone_count)),
			};
		}
	}
	return font->preset_count > 0 || reader_fail(&table.bytes, "expected a preset");
}

// Leaves the samples aligned. The byte before them is their chunk's size, which has been read.
static bool find_sample_data(struct soundfont *file, uint8_t *bytes, struct reader list) {
	struct warning *warning = &file->font->warning;
	struct chunk samples, low;
	if (!riff_require(list, "smpl", &samples, warning)) {
		return false;
	}
	file->sample_bytes = bytes + samples.body.origin;
	file->sample_size = samples.body.size;
	if (riff_find(list, "sm24", &low, warning)) {
		file->low_bytes = bytes + low.body.origin;
		file->low_size = low.body.size;
	} else { // so that a size that is too small loses nothing
		uint64_t end = list.origin + list.size;
		if (file->tables.origin > samples.body.origin + RIFF_HEADER_SIZE) {
			end = MIN(end, file->tables.origin - RIFF_HEADER_SIZE);
		}
		file->sample_size = (size_t)(end - samples.body.origin);
	}
	if (samples.body.origin % 2) {
		file->sample_bytes =
			memmove(file->sample_bytes - 1, file->sample_bytes, file->sample_size);
	}
	return true;
}

bool soundfont_parse(struct font *font, uint8_t *bytes, size_t size, struct fault *fault) {
	struct soundfont file = {.font = font, .fault = fault};
	struct reader chunks = riff_contents(reader_begin(bytes, size, fault), &font->warning);
	struct chunk samples, tables;
	if (!riff_require(chunks, "sdta", &samples, &font->warning) ||
	    !riff_require(chunks, "pdta", &tables, &font->warning)) {
		return false;
	}
	file.tables = tables.body;
	if (!find_sample_data(&file, bytes, samples.body) || !read_samples(&file)) {
		return false;
	}
	// The Vorbis samples have been decoded, so only PCM is left to put in the machine's order.
#if BYTE_ORDER != LITTLE_ENDIAN
	int16_t *pcm = (int16_t *)(void *)file.sample_bytes;
	for (size_t i = 0; i < file.sample_size / sizeof(*pcm); i++) {
		pcm[i] = (int16_t)le16toh((uint16_t)pcm[i]);
	}
#endif
	return read_instruments(&file) && read_presets(&file) && reader_ok(&chunks);
}
