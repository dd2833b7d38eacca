#include "formats/instruments/dls.h"

#include <stdlib.h>
#include <sys/param.h>

#include "base/audio.h"
#include "formats/audio/wave.h"
#include "formats/chunk.h"
#include "formats/score/midi.h"

#define ITEMS_MAX 65536 // of instruments, of regions and of waves
#define SCALE_UNIT 65536.0F
#define BANK_DRUMS (1U << 31)
#define LOOP_UNTIL_RELEASE 1
#define MIDDLE_C 60

#define NO_TIME (-32768)
#define TEN_MS (-7973)
#define FIVE_HERTZ (-851)
#define FULL_SUSTAIN 1000
#define NO_FILTER 32767

enum source {
	FROM_NONE = 0,
	FROM_LFO = 1,
	FROM_VELOCITY = 2,
	FROM_KEY = 3,
	FROM_SWEEP = 5,
	FROM_VIBRATO = 9,
	FROM_WHEEL = 0x81,
};

// The connection that makes each setting, and the value without it.
static const struct connection {
	uint16_t source, control, destination;
	float absent;
} connections[DLS_SETTING_COUNT] = {
	[DLS_LEVEL] = {FROM_NONE, FROM_NONE, 0x001},
	[DLS_PITCH] = {FROM_NONE, FROM_NONE, 0x003},
	[DLS_PAN] = {FROM_NONE, FROM_NONE, 0x004},
	[DLS_CUTOFF] = {FROM_NONE, FROM_NONE, 0x500, NO_FILTER},
	[DLS_RESONANCE] = {FROM_NONE, FROM_NONE, 0x501},

	[DLS_DELAY] = {FROM_NONE, FROM_NONE, 0x20b, NO_TIME},
	[DLS_ATTACK] = {FROM_NONE, FROM_NONE, 0x206, NO_TIME},
	[DLS_HOLD] = {FROM_NONE, FROM_NONE, 0x20c, NO_TIME},
	[DLS_DECAY] = {FROM_NONE, FROM_NONE, 0x207, NO_TIME},
	[DLS_SUSTAIN] = {FROM_NONE, FROM_NONE, 0x20a, FULL_SUSTAIN},
	[DLS_RELEASE] = {FROM_NONE, FROM_NONE, 0x209, NO_TIME},
	[DLS_VELOCITY_TO_ATTACK] = {FROM_VELOCITY, FROM_NONE, 0x206},
	[DLS_KEY_TO_DECAY] = {FROM_KEY, FROM_NONE, 0x207},

	[DLS_SWEEP_DELAY] = {FROM_NONE, FROM_NONE, 0x30f, NO_TIME},
	[DLS_SWEEP_ATTACK] = {FROM_NONE, FROM_NONE, 0x30a, NO_TIME},
	[DLS_SWEEP_HOLD] = {FROM_NONE, FROM_NONE, 0x310, NO_TIME},
	[DLS_SWEEP_DECAY] = {FROM_NONE, FROM_NONE, 0x30b, NO_TIME},
	[DLS_SWEEP_SUSTAIN] = {FROM_NONE, FROM_NONE, 0x30e, FULL_SUSTAIN},
	[DLS_SWEEP_RELEASE] = {FROM_NONE, FROM_NONE, 0x30d, NO_TIME},
	[DLS_VELOCITY_TO_SWEEP_ATTACK] = {FROM_VELOCITY, FROM_NONE, 0x30a},
	[DLS_KEY_TO_SWEEP_DECAY] = {FROM_KEY, FROM_NONE, 0x30b},
	[DLS_SWEEP_TO_PITCH] = {FROM_SWEEP, FROM_NONE, 0x003},
	[DLS_SWEEP_TO_CUTOFF] = {FROM_SWEEP, FROM_NONE, 0x500},

	[DLS_LFO_RATE] = {FROM_NONE, FROM_NONE, 0x104, FIVE_HERTZ},
	[DLS_LFO_DELAY] = {FROM_NONE, FROM_NONE, 0x105, TEN_MS},
	[DLS_LFO_TO_PITCH] = {FROM_LFO, FROM_NONE, 0x003},
	[DLS_LFO_TO_LEVEL] = {FROM_LFO, FROM_NONE, 0x001},
	[DLS_LFO_TO_CUTOFF] = {FROM_LFO, FROM_NONE, 0x500},
	[DLS_WHEEL_LFO_TO_PITCH] = {FROM_LFO, FROM_WHEEL, 0x003},
	[DLS_WHEEL_LFO_TO_LEVEL] = {FROM_LFO, FROM_WHEEL, 0x001},

	[DLS_VIBRATO_RATE] = {FROM_NONE, FROM_NONE, 0x114, FIVE_HERTZ},
	[DLS_VIBRATO_DELAY] = {FROM_NONE, FROM_NONE, 0x115, TEN_MS},
	[DLS_VIBRATO_TO_PITCH] = {FROM_VIBRATO, FROM_NONE, 0x003},
	[DLS_WHEEL_VIBRATO_TO_PITCH] = {FROM_VIBRATO, FROM_WHEEL, 0x003},
};

// Zeroed, and counted in the budget.
static void *allocate(struct dls *dls, size_t count, size_t size, struct fault *fault) {
	if (fault->code != FAULT_NONE || !budget_reserve(dls->budget, count * size, fault)) {
		return NULL;
	}
	dls->reserved += count * size;
	void *memory = calloc(MAX(count, 1), size);
	if (!memory) {
		fault_no_memory(fault);
	}
	return memory;
}

static bool check_count(size_t count, const char *items, struct fault *fault) {
	return count <= ITEMS_MAX ||
	       fault_set(fault, FAULT_LIMIT, "has %zu %s, expected at most %d", count, items,
			 ITEMS_MAX);
}

// Leaves `sampling` as it is if `parent` has none.
static void read_sampling(struct reader parent, uint32_t frames, struct dls_sampling *sampling) {
	struct chunk chunk;
	if (!chunk_find(parent, CHUNK_RIFF, "wsmp", &chunk)) {
		return;
	}
	struct reader *fields = &chunk.body;
	uint32_t header_size = reader_le32(fields);
	unsigned unity_key = reader_le16(fields);
	*sampling = (struct dls_sampling){.unity_key = MIN(unity_key, MIDI_MAX)};
	sampling->cents = (int16_t)reader_le16(fields);
	sampling->gain_db = (float)(int32_t)reader_le32(fields) / SCALE_UNIT / 10;
	reader_skip(fields, 4); // options
	if (reader_le32(fields) == 0 || !reader_seek(fields, header_size)) {
		return;
	}
	struct reader loop = *fields;
	reader_skip(fields, 4); // the loop's size
	sampling->loop_ends_on_release = reader_le32(fields) == LOOP_UNTIL_RELEASE;
	uint32_t start = reader_le32(fields), length = reader_le32(fields);
	if (length > 0 && start >= frames) {
		reader_fail(&loop, "a loop starts on frame %u of %u", start, frames);
	} else if (length > 0) { // editors often overshoot the end by a frame
		sampling->loop_start = start;
		sampling->loop_end = start + MIN(length, frames - start);
	}
}

static void convert_samples(struct dls_wave *wave, const struct wave_format *format,
			    const uint8_t *bytes) {
	size_t size = format->bits / 8;
	for (uint32_t frame = 0; frame < wave->frames; frame++) {
		int64_t sum = 0;
		for (unsigned i = 0; i < format->channels; i++, bytes += size) {
			sum += size == 1 ? (bytes[0] - 128) * 256
					 : (int16_t)(bytes[size - 1] << 8 | bytes[size - 2]);
		}
		wave->samples[frame] = (int16_t)(sum / format->channels);
	}
}

static bool read_wave(struct dls *dls, struct reader list, struct dls_wave *wave) {
	struct chunk shape, data;
	struct wave_format format = {0};
	if (!chunk_require(list, CHUNK_RIFF, "fmt ", &shape) ||
	    !chunk_require(list, CHUNK_RIFF, "data", &data)) {
		return false;
	}
	struct reader at_shape = shape.body;
	if (!wave_format_read(&shape.body, &format)) {
		return false;
	}
	if (format.tag != WAVE_PCM) {
		return fault_set(list.fault, FAULT_UNSUPPORTED,
				 "has a wave in format 0x%x, expected PCM", format.tag);
	}
	if (format.bits == 0 || format.bits % 8 || format.channels == 0 || format.rate < RATE_MIN ||
	    format.rate > RATE_MAX) {
		return reader_fail(&at_shape, "a wave of %u bits and %u channels at %u Hz",
				   format.bits, format.channels, format.rate);
	}
	wave->rate = format.rate;
	wave->frames = data.body.size / (format.bits / 8 * format.channels);
	int16_t *samples =
		allocate(dls, wave->frames + 2 * DLS_WAVE_MARGIN, sizeof(*samples), list.fault);
	if (!samples) {
		return false;
	}
	wave->samples = samples + DLS_WAVE_MARGIN;
	convert_samples(wave, &format, data.body.bytes);
	wave->sampling.unity_key = MIDDLE_C;
	read_sampling(list, wave->frames, &wave->sampling);
	return reader_ok(&list);
}

static bool read_waves(struct dls *dls, struct reader table, struct reader pool) {
	uint32_t header_size = reader_le32(&table), count = reader_le32(&table);
	reader_seek(&table, header_size);
	table = reader_slice(&table, (size_t)count * 4);
	if (!reader_ok(&table) || !check_count(count, "waves", table.fault) ||
	    !(dls->waves = allocate(dls, count, sizeof(*dls->waves), table.fault))) {
		return false;
	}
	pool = reader_slice(&pool, reader_left(&pool)); // offsets count from after its type
	while (dls->wave_count < count) {
		struct reader entry = table;
		uint32_t offset = reader_le32(&table);
		struct chunk list;
		if (offset > pool.size || !reader_seek(&pool, offset) ||
		    !chunk_next(&pool, CHUNK_RIFF, &list) ||
		    !(chunk_is(&list, "wave") || chunk_is(&list, "WAVE"))) {
			return reader_fail(&entry, "the pool table points to no wave");
		}
		if (!read_wave(dls, list.body, &dls->waves[dls->wave_count++])) {
			return false;
		}
	}
	return true;
}

static void read_connections(struct reader table, float settings[DLS_SETTING_COUNT]) {
	uint32_t header_size = reader_le32(&table), count = reader_le32(&table);
	reader_seek(&table, header_size);
	for (uint32_t i = 0; i < count && reader_ok(&table); i++) {
		unsigned source = reader_le16(&table), control = reader_le16(&table);
		unsigned destination = reader_le16(&table);
		reader_skip(&table, 2); // the transform
		float value = (float)(int32_t)reader_le32(&table) / SCALE_UNIT;
		for (size_t j = 0; j < DLS_SETTING_COUNT; j++) {
			if (connections[j].source == source && connections[j].control == control &&
			    connections[j].destination == destination) {
				settings[j] = value;
			}
		}
	}
}

static void clear_settings(float settings[DLS_SETTING_COUNT]) {
	for (size_t i = 0; i < DLS_SETTING_COUNT; i++) {
		settings[i] = connections[i].absent;
	}
}

// Replaces all of `settings`, if `parent` has an articulation.
static void read_articulation(struct reader parent, float settings[DLS_SETTING_COUNT]) {
	struct chunk list, table;
	if (!chunk_find(parent, CHUNK_RIFF, "lar2", &list) &&
	    !chunk_find(parent, CHUNK_RIFF, "lart", &list)) {
		return;
	}
	clear_settings(settings);
	while (chunk_next(&list.body, CHUNK_RIFF, &table)) {
		if (chunk_is(&table, "art1") || chunk_is(&table, "art2")) {
			read_connections(table.body, settings);
		}
	}
}

static bool read_region(const struct dls *dls, struct reader list, struct dls_region *region) {
	struct chunk header, link;
	if (!chunk_require(list, CHUNK_RIFF, "rgnh", &header) ||
	    !chunk_require(list, CHUNK_RIFF, "wlnk", &link)) {
		return false;
	}
	region->key_low = reader_le16(&header.body);
	region->key_high = reader_le16(&header.body);
	region->velocity_low = reader_le16(&header.body);
	region->velocity_high = reader_le16(&header.body);
	if (region->velocity_high == 0) { // Level 1 has no velocity ranges, and some banks say so
		region->velocity_high = MIDI_MAX;
	}
	reader_skip(&header.body, 2); // options
	region->key_group = reader_le16(&header.body);

	reader_skip(&link.body, 8); // options, phase group and channel
	struct reader at_index = link.body;
	uint32_t index = reader_le32(&link.body);
	if (index >= dls->wave_count) {
		return reader_fail(&at_index, "a region plays wave %u of %zu", index,
				   dls->wave_count);
	}
	region->wave = &dls->waves[index];
	region->sampling = region->wave->sampling;
	read_sampling(list, region->wave->frames, &region->sampling);
	read_articulation(list, region->settings);
	return reader_ok(&list);
}

static bool next_region(struct reader *regions, struct chunk *region) {
	while (chunk_next(regions, CHUNK_RIFF, region)) {
		if (chunk_is(region, "rgn ") || chunk_is(region, "rgn2")) {
			return true;
		}
	}
	return false;
}

static bool next_instrument(struct reader *instruments, struct chunk *instrument,
			    struct chunk *regions) {
	while (chunk_next(instruments, CHUNK_RIFF, instrument)) {
		if (chunk_is(instrument, "ins ")) {
			return chunk_require(instrument->body, CHUNK_RIFF, "lrgn", regions);
		}
	}
	return false;
}

static bool read_instrument(struct dls *dls, struct reader list, struct reader regions) {
	struct chunk header, chunk;
	if (!chunk_require(list, CHUNK_RIFF, "insh", &header)) {
		return false;
	}
	reader_skip(&header.body, 4); // the count of regions
	uint32_t bank = reader_le32(&header.body), program = reader_le32(&header.body);
	struct dls_instrument *instrument = &dls->instruments[dls->instrument_count++];
	instrument->first_region = dls->region_count;
	instrument->patch = (struct patch){
		.drums = bank & BANK_DRUMS,
		.bank = bank >> 8 & MIDI_MAX,
		.bank_low = bank & MIDI_MAX,
		.program = program & MIDI_MAX,
	};

	struct dls_region common = {0};
	clear_settings(common.settings);
	read_articulation(list, common.settings);
	for (; next_region(&regions, &chunk); instrument->region_count++) {
		struct dls_region *region = &dls->regions[dls->region_count++];
		*region = common;
		read_region(dls, chunk.body, region);
	}
	return reader_ok(&list);
}

static bool read_instruments(struct dls *dls, struct reader list) {
	struct chunk instrument, regions, region;
	size_t instrument_count = 0, region_count = 0;
	for (struct reader ahead = list; next_instrument(&ahead, &instrument, &regions);) {
		instrument_count++;
		while (next_region(&regions.body, &region)) {
			region_count++;
		}
	}
	if (instrument_count == 0) {
		return reader_fail(&list, "expected an instrument");
	}
	if (!check_count(instrument_count, "instruments", list.fault) ||
	    !check_count(region_count, "regions", list.fault)) {
		return false;
	}
	dls->instruments = allocate(dls, instrument_count, sizeof(*dls->instruments), list.fault);
	dls->regions = allocate(dls, region_count, sizeof(*dls->regions), list.fault);
	if (!dls->instruments || !dls->regions) {
		return false;
	}
	while (next_instrument(&list, &instrument, &regions)) {
		read_instrument(dls, instrument.body, regions.body);
	}
	return reader_ok(&list);
}

bool dls_parse(struct dls *dls, const uint8_t *bytes, size_t size, struct budget *budget,
	       struct fault *fault) {
	*dls = (struct dls){.budget = budget};
	struct chunk riff, table, pool, instruments;
	bool ok = chunk_require(reader_begin(bytes, size, fault), CHUNK_RIFF, "DLS ", &riff) &&
		  chunk_require(riff.body, CHUNK_RIFF, "ptbl", &table) &&
		  chunk_require(riff.body, CHUNK_RIFF, "wvpl", &pool) &&
		  chunk_require(riff.body, CHUNK_RIFF, "lins", &instruments) &&
		  read_waves(dls, table.body, pool.body) && read_instruments(dls, instruments.body);
	if (!ok) {
		dls_free(dls);
	}
	return ok;
}

void dls_free(struct dls *dls) {
	for (size_t i = 0; i < dls->wave_count; i++) {
		if (dls->waves[i].samples) {
			free(dls->waves[i].samples - DLS_WAVE_MARGIN);
		}
	}
	free(dls->waves);
	free(dls->regions);
	free(dls->instruments);
	if (dls->budget) {
		budget_release(dls->budget, dls->reserved);
	}
	*dls = (struct dls){0};
}
