#include "formats/instruments/dls_articulation.h"

#include <string.h>
#include <sys/param.h>

#include "formats/riff.h"

#define SCALE_UNIT 65536.0F
#define TABLE_HEADER_SIZE 8
#define CONNECTION_SIZE 12

// A time of t lasts 2^(t/1200) seconds, and a rate of r is 8.176 * 2^(r/1200) Hz.
#define NO_TIME (-32768)
#define TEN_MS (-7973)
#define FIVE_HERTZ (-851)
#define FULL_SUSTAIN 1000
#define NO_FILTER 32767

// DLS's sources.
enum source {
	NONE = 0,
	LFO = 1,
	VELOCITY = 2,
	KEY = 3,
	MOD_ENV = 5,
	VIBRATO = 9,
	WHEEL = 0x81,
};

// SoundFont's sources. The velocity, the key and the wheel have DLS's numbers.
#define FONT_PRESSURE 0x0d
#define FONT_REVERB_SEND 0xdb
#define FONT_CHORUS_SEND 0xdd

// Both formats have the same units, but for the level and the sustains.
static const struct connection {
	uint16_t source, control, destination;
	uint16_t generator;
	float absent;
} connections[] = {
	{NONE, NONE, 0x001, GENERATOR_ATTENUATION},
	{NONE, NONE, 0x003, GENERATOR_FINE_TUNE},
	{NONE, NONE, 0x004, GENERATOR_PAN},
	{NONE, NONE, 0x500, GENERATOR_CUTOFF, NO_FILTER},
	{NONE, NONE, 0x501, GENERATOR_RESONANCE},

	{NONE, NONE, 0x20b, GENERATOR_DELAY, NO_TIME},
	{NONE, NONE, 0x206, GENERATOR_ATTACK, NO_TIME},
	{NONE, NONE, 0x20c, GENERATOR_HOLD, NO_TIME},
	{NONE, NONE, 0x207, GENERATOR_DECAY, NO_TIME},
	{NONE, NONE, 0x20a, GENERATOR_SUSTAIN, FULL_SUSTAIN},
	{NONE, NONE, 0x209, GENERATOR_RELEASE, NO_TIME},
	{VELOCITY, NONE, 0x206, GENERATOR_ATTACK},
	{KEY, NONE, 0x207, GENERATOR_DECAY},

	{NONE, NONE, 0x30f, GENERATOR_MOD_ENV_DELAY, NO_TIME},
	{NONE, NONE, 0x30a, GENERATOR_MOD_ENV_ATTACK, NO_TIME},
	{NONE, NONE, 0x310, GENERATOR_MOD_ENV_HOLD, NO_TIME},
	{NONE, NONE, 0x30b, GENERATOR_MOD_ENV_DECAY, NO_TIME},
	{NONE, NONE, 0x30e, GENERATOR_MOD_ENV_SUSTAIN, FULL_SUSTAIN},
	{NONE, NONE, 0x30d, GENERATOR_MOD_ENV_RELEASE, NO_TIME},
	{VELOCITY, NONE, 0x30a, GENERATOR_MOD_ENV_ATTACK},
	{KEY, NONE, 0x30b, GENERATOR_MOD_ENV_DECAY},
	{MOD_ENV, NONE, 0x003, GENERATOR_MOD_ENV_TO_PITCH},
	{MOD_ENV, NONE, 0x500, GENERATOR_MOD_ENV_TO_CUTOFF},

	{NONE, NONE, 0x104, GENERATOR_LFO_RATE, FIVE_HERTZ},
	{NONE, NONE, 0x105, GENERATOR_LFO_DELAY, TEN_MS},
	{LFO, NONE, 0x003, GENERATOR_LFO_TO_PITCH},
	{LFO, NONE, 0x001, GENERATOR_LFO_TO_VOLUME},
	{LFO, NONE, 0x500, GENERATOR_LFO_TO_CUTOFF},
	{LFO, WHEEL, 0x003, GENERATOR_LFO_TO_PITCH},
	{LFO, WHEEL, 0x001, GENERATOR_LFO_TO_VOLUME},

	{NONE, NONE, 0x114, GENERATOR_VIBRATO_RATE, FIVE_HERTZ},
	{NONE, NONE, 0x115, GENERATOR_VIBRATO_DELAY, TEN_MS},
	{VIBRATO, NONE, 0x003, GENERATOR_VIBRATO_TO_PITCH},
	{VIBRATO, WHEEL, 0x003, GENERATOR_VIBRATO_TO_PITCH},
};
_Static_assert(COUNT_OF(connections) == DLS_CONNECTIONS, "an articulation holds each connection");

// SoundFont's default modulators that DLS Level 1 lacks.
static const struct font_modulator cancelled[] = {
	{.source = FONT_PRESSURE, .generator = GENERATOR_VIBRATO_TO_PITCH},
	{.source = FONT_REVERB_SEND, .generator = GENERATOR_REVERB},
	{.source = FONT_CHORUS_SEND, .generator = GENERATOR_CHORUS},
};

struct dls_articulation dls_articulation_default(void) {
	struct dls_articulation articulation;
	for (size_t i = 0; i < DLS_CONNECTIONS; i++) {
		articulation.values[i] = connections[i].absent;
	}
	return articulation;
}

static void read_connections(struct dls_articulation *articulation, struct reader table,
			     struct warning *warning) {
	if (table.size < TABLE_HEADER_SIZE) {
		warning_add(warning, "an articulation is cut short");
		return;
	}
	uint32_t header_size = reader_le32(&table), count = reader_le32(&table);
	if (header_size < TABLE_HEADER_SIZE || header_size > table.size ||
	    count > (table.size - header_size) / CONNECTION_SIZE) {
		warning_add(warning, "an articulation's header disagrees with its size");
		header_size = TABLE_HEADER_SIZE;
	}
	reader_seek(&table, header_size);
	for (uint32_t i = 0; i < count && reader_left(&table) >= CONNECTION_SIZE; i++) {
		unsigned source = reader_le16(&table), control = reader_le16(&table);
		unsigned destination = reader_le16(&table);
		reader_skip(&table, 2); // the transform
		float value = (float)(int32_t)reader_le32(&table) / SCALE_UNIT;
		for (size_t j = 0; j < DLS_CONNECTIONS; j++) {
			if (connections[j].source == source && connections[j].control == control &&
			    connections[j].destination == destination) {
				articulation->values[j] = value;
			}
		}
	}
}

void dls_articulation_read(struct dls_articulation *articulation, struct reader parent,
			   struct warning *warning) {
	struct chunk list, table;
	if (!riff_find(parent, "lar2", &list, warning) &&
	    !riff_find(parent, "lart", &list, warning)) {
		return;
	}
	*articulation = dls_articulation_default();
	while (riff_next(&list.body, "art1art2", &table, warning)) {
		read_connections(articulation, table.body, warning);
	}
}

static float convert(enum generator_type type, float value, struct dls_voicing voicing) {
	switch (type) {
	case GENERATOR_ATTENUATION:
		return -10 * voicing.gain_db - value;
	case GENERATOR_FINE_TUNE:
		return value + (float)voicing.cents;
	case GENERATOR_SUSTAIN: // measured down from the peak
	case GENERATOR_MOD_ENV_SUSTAIN:
		return FULL_SUSTAIN - value;
	default:
		return value;
	}
}

static void *keep(struct font *font, const void *items, size_t count, size_t size,
		  struct fault *fault) {
	void *copy = font_allocate(font, count, size, fault);
	return copy ? memcpy(copy, items, count * size) : NULL;
}

bool dls_articulation_apply(const struct dls_articulation *articulation, struct dls_voicing voicing,
			    struct font *font, struct font_zone *zone, struct fault *fault) {
	struct font_generator generators[DLS_CONNECTIONS + 2] = {
		{GENERATOR_LOOP_MODE, (float)voicing.loop_mode},
		{GENERATOR_EXCLUSIVE_CLASS, (float)voicing.key_group},
	};
	struct font_modulator modulators[DLS_CONNECTIONS + COUNT_OF(cancelled)];
	memcpy(modulators, cancelled, sizeof(cancelled));
	zone->generator_count = 2;
	zone->modulator_count = COUNT_OF(cancelled);
	for (size_t i = 0; i < DLS_CONNECTIONS; i++) {
		const struct connection *connection = &connections[i];
		float value = articulation->values[i];
		if (connection->control == WHEEL || connection->source == VELOCITY ||
		    connection->source == KEY) {
			modulators[zone->modulator_count++] = (struct font_modulator){
				.source = connection->control == WHEEL ? WHEEL : connection->source,
				.generator = connection->generator,
				.amount = value,
			};
		} else {
			generators[zone->generator_count++] = (struct font_generator){
				connection->generator,
				convert(connection->generator, value, voicing)};
		}
	}
	zone->generators =
		keep(font, generators, zone->generator_count, sizeof(*generators), fault);
	zone->modulators =
		keep(font, modulators, zone->modulator_count, sizeof(*modulators), fault);
	return zone->generators && zone->modulators;
}
