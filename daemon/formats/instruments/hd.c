#include "formats/instruments/hd.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "formats/audio/spu_adpcm.h"
#include "formats/sony_chunk.h"

#define HD_FILE_MAX (4 << 20)
#define WAVES_MAX 65536
#define PROGRAM_ZONES_MAX 1024 // each note looks through them
#define PROGRAM_SIZE 12        // without its LFOs
#define SPLIT_SIZE 20
#define SAMPLE_SIZE 42
#define FULL_VOLUME 128.0F
#define LFO_SWITCHES 0x77

struct parser {
	struct hd *hd;
	struct sony_table programs, sets, samples, waves;
	struct fault *fault;
};

bool hd_recognise(const struct input *input) {
	uint8_t head[2 * SONY_HEADER_OFFSET] = {0};
	struct fault ignored;
	struct reader fields;
	input_read(input, 0, head, sizeof(head), &ignored);
	return sony_find_header(reader_begin(head, sizeof(head), &ignored), SONY_BANK_HEADER,
				&fields);
}

static uint16_t le16_at(const uint8_t *bytes) {
	return (uint16_t)(bytes[0] | bytes[1] << 8);
}

static bool find_wave(const struct parser *parser, unsigned id, struct hd_wave *wave) {
	struct reader record;
	if (!sony_table_find(&parser->waves, id, &record)) {
		return false;
	}
	wave->id = id;
	wave->offset = reader_le32(&record);
	wave->rate = reader_le16(&record);
	return reader_ok(&record) && wave->offset != SONY_ABSENT;
}

// Programs, splits and samples each have these. A pan's sign is no part of its value.
static void add_level(struct hd_zone *zone, uint8_t volume, uint8_t pan, int transpose,
		      uint8_t detune) {
	zone->gain *= (float)volume / FULL_VOLUME;
	zone->pan += abs((int8_t)pan) - MIDI_CENTRE;
	zone->tuning += transpose * HD_FINE_STEPS + (int8_t)detune;
}

// Counts the zone, and stores it once there is room for all.
static void add_sample(struct parser *parser, struct hd_zone zone, unsigned index) {
	struct hd *hd = parser->hd;
	struct reader record;
	const uint8_t *sample = sony_table_find(&parser->samples, index, &record)
					? reader_bytes(&record, SAMPLE_SIZE)
					: NULL;
	if (!sample || !find_wave(parser, le16_at(sample), &zone.wave)) {
		warning_add(&hd->warning, "samples that are missing, or are noise, are silent");
		return;
	}
	// The top bit of a limit asks for a crossfade.
	zone.velocity_low = MAX(zone.velocity_low, sample[2] & MIDI_MAX);
	zone.velocity_high = MIN(zone.velocity_high, sample[4] & MIDI_MAX);
	add_level(&zone, sample[16], sample[13], -sample[11], sample[12]);
	zone.group = sample[14];
	zone.priority = sample[15];
	zone.adsr1 = le16_at(sample + 18);
	zone.adsr2 = le16_at(sample + 20);
	zone.routes = sample[41];
	if (sample[40] & LFO_SWITCHES) {
		warning_add(&hd->warning, "its LFOs are not played");
	}
	if (hd->zones) {
		hd->zones[hd->zone_count] = zone;
	}
	hd->zone_count++;
}

// Gives how many samples its set names.
static unsigned add_split(struct parser *parser, struct hd_zone zone, const uint8_t *split) {
	struct reader set;
	if (!sony_table_find(&parser->sets, le16_at(split), &set)) {
		return 0;
	}
	zone.key_low = split[2] & MIDI_MAX;
	zone.key_high = split[4] & MIDI_MAX;
	zone.bend_down = le16_at(split + 6);
	zone.bend_up = le16_at(split + 8);
	zone.pan_slopes[1] = (struct hd_pan_slope){(int8_t)split[14], split[15]};
	add_level(&zone, split[16], split[17], (int8_t)split[18], split[19]);
	zone.velocity_curve = reader_u8(&set) & 15;
	zone.velocity_low = reader_u8(&set) & MIDI_MAX;
	zone.velocity_high = reader_u8(&set) & MIDI_MAX;
	unsigned count = reader_u8(&set);
	for (unsigned i = 0; i < count; i++) {
		add_sample(parser, zone, reader_le16(&set));
	}
	return count;
}

static bool add_program(struct parser *parser, unsigned number, struct reader record) {
	struct reader fields = record;
	const uint8_t *program = reader_bytes(&fields, PROGRAM_SIZE);
	if (!program || program[4] == 0) {
		return program;
	}
	unsigned split_count = program[4], split_size = program[5], samples = 0;
	if (split_size < SPLIT_SIZE) {
		return reader_fail(&record, "splits of %u bytes, expected %d", split_size,
				   SPLIT_SIZE);
	}
	struct hd_zone zone = {
		.gain = 1, .pan = MIDI_CENTRE, .pan_slopes = {{(int8_t)program[10], program[11]}}};
	add_level(&zone, program[6], program[7], (int8_t)program[8], program[9]);
	fields = record;
	reader_skip(&record, reader_le32(&fields));
	for (const uint8_t *split;
	     split_count-- > 0 && (split = reader_bytes(&record, split_size));) {
		samples += add_split(parser, zone, split);
		if (samples > PROGRAM_ZONES_MAX) {
			return fault_set(parser->fault, FAULT_LIMIT,
					 "program %u has more than %d samples", number,
					 PROGRAM_ZONES_MAX);
		}
	}
	return reader_ok(&record);
}

static bool add_programs(struct parser *parser) {
	struct hd *hd = parser->hd;
	hd->zone_count = 0;
	for (unsigned i = 0; i < MIDI_VALUES; i++) {
		struct reader record;
		size_t first = hd->zone_count;
		if (sony_table_find(&parser->programs, i, &record) &&
		    !add_program(parser, i, record)) {
			return false;
		}
		hd->programs[i] = (struct hd_program){first, hd->zone_count - first};
	}
	return parser->fault->code == FAULT_NONE;
}

static void *allocate(struct parser *parser, size_t count, size_t size) {
	struct hd *hd = parser->hd;
	if (hd->budget && !budget_reserve(hd->budget, count * size, parser->fault)) {
		return NULL;
	}
	hd->reserved += count * size;
	void *array = calloc(count + 1, size);
	if (!array) {
		fault_no_memory(parser->fault);
	}
	return array;
}

static bool read_zones(struct parser *parser) {
	struct hd *hd = parser->hd;
	if (!add_programs(parser)) {
		return false;
	}
	if (hd->zone_count == 0) {
		return fault_set(parser->fault, FAULT_CORRUPT, "no program has a sample");
	}
	hd->zones = allocate(parser, hd->zone_count, sizeof(*hd->zones));
	return hd->zones && add_programs(parser);
}

static bool read_waves(struct parser *parser) {
	struct hd *hd = parser->hd;
	if (parser->waves.count > WAVES_MAX) {
		return fault_set(parser->fault, FAULT_LIMIT, "has %u waves, expected at most %d",
				 parser->waves.count, WAVES_MAX);
	}
	hd->waves = allocate(parser, parser->waves.count, sizeof(*hd->waves));
	for (unsigned id = 0; hd->waves && id < parser->waves.count; id++) {
		hd->wave_count += find_wave(parser, id, &hd->waves[hd->wave_count]);
	}
	return parser->fault->code == FAULT_NONE;
}

static bool parse(struct hd *hd, struct reader file) {
	struct parser parser = {.hd = hd, .fault = file.fault};
	struct reader header;
	sony_find_header(file, SONY_BANK_HEADER, &header);
	reader_skip(&header, 4);
	hd->bd_size = reader_le32(&header);
	uint32_t programs = reader_le32(&header), sets = reader_le32(&header);
	uint32_t samples = reader_le32(&header), waves = reader_le32(&header);
	if (!sony_table_open(&parser.waves, file, waves, "IECSigaV") || !read_waves(&parser)) {
		return false;
	}
	return !hd->budget ||
	       (sony_table_open(&parser.programs, file, programs, "IECSgorP") &&
		sony_table_open(&parser.sets, file, sets, "IECStesS") &&
		sony_table_open(&parser.samples, file, samples, "IECSlpmS") && read_zones(&parser));
}

bool hd_load(struct hd *hd, const struct input *input, struct budget *budget, struct fault *fault) {
	*hd = (struct hd){.budget = budget};
	if (!hd_recognise(input)) {
		return fault_set(fault, FAULT_UNSUPPORTED, "expected a PlayStation 2 bank's .hd");
	}
	uint8_t *bytes = input_read_all(input, HD_FILE_MAX, fault);
	bool ok = bytes && parse(hd, reader_begin(bytes, input->size, fault));
	free(bytes);
	if (!ok) {
		hd_free(hd);
	}
	return ok;
}

void hd_free(struct hd *hd) {
	if (hd->budget) {
		budget_release(hd->budget, hd->reserved);
	}
	free(hd->zones);
	free(hd->waves);
	*hd = (struct hd){0};
}

char *hd_samples_path(const char *path) {
	const char *dot = strrchr(path, '.');
	size_t stem = dot && !strchr(dot, '/') ? (size_t)(dot - path) : strlen(path);
	char *beside;
	return asprintf(&beside, "%.*s.bd", (int)stem, path) < 0 ? NULL : beside;
}

bool hd_check_samples(const struct hd *hd, uint64_t bd_size, struct warning *warning,
		      struct fault *fault) {
	size_t missing = 0;
	for (size_t i = 0; i < hd->wave_count; i++) {
		missing += (uint64_t)hd->waves[i].offset + SPU_BLOCK_SIZE > bd_size;
	}
	if (missing == hd->wave_count) {
		return fault_set(fault, FAULT_CORRUPT,
				 "has %" PRIu64 " bytes, and none of the waves of its .hd",
				 bd_size);
	}
	if (missing > 0 || bd_size < hd->bd_size) {
		warning_add(warning, "cut short: has %" PRIu64 " of %u bytes, and lacks %zu waves",
			    bd_size, hd->bd_size, missing);
	}
	return true;
}
