// Instrument banks: DLS, SF2 and SF3.
#include <stdlib.h>

#include "formats/instruments/font_file.h"
#include "fuzz.h"

#define ZONES_CHECKED 4096 // presets may share instruments, so a small file can list very many

static void require(bool promise) {
	if (!promise) {
		abort();
	}
}

static void check_sample(const struct font_sample *sample) {
	require(sample->data && sample->frames > 0 && sample->rate > 0);
	require(sample->loop_start <= sample->loop_end && sample->loop_end <= sample->frames);
	// For the sanitizer to judge.
	volatile int sum = sample->data[-FONT_SAMPLE_MARGIN] +
			   sample->data[sample->frames + FONT_SAMPLE_MARGIN - 1] +
			   (sample->low_bytes ? sample->low_bytes[sample->frames - 1] : 0);
	(void)sum;
}

static void check_zone(const struct font_zone *zone) {
	require(zone->modulator_count <= FONT_MODULATORS_MAX);
	for (unsigned i = 0; i < zone->generator_count; i++) {
		require(zone->generators[i].type < GENERATOR_COUNT);
	}
	for (unsigned i = 0; i < zone->modulator_count; i++) {
		require(zone->modulators[i].generator < GENERATOR_COUNT);
	}
	if (zone->sample) {
		check_sample(zone->sample);
	}
}

static void check_font(const struct font *font) {
	unsigned checked = 0;
	for (size_t i = 0; i < font->preset_count; i++) {
		const struct font_zones *list = &font->presets[i].zones;
		for (size_t j = 0; j < list->count && checked++ < ZONES_CHECKED; j++) {
			const struct font_zones *instrument = list->zones[j].instrument;
			check_zone(&list->zones[j]);
			for (size_t k = 0; instrument && k < instrument->count; k++, checked++) {
				require(!instrument->zones[k].instrument);
				check_zone(&instrument->zones[k]);
			}
		}
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
	struct budget budget = {.limit = 64 << 20};
	struct input input = input_from_bytes(data, size);
	struct fault fault;
	struct font font;
	if (font_load(&font, &input, &budget, &fault)) {
		check_font(&font);
		font_free(&font);
	}
	require(budget.used == 0);
	return 0;
}
