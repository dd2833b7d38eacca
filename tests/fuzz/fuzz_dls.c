// Instrument banks: DLS, and the outline of a SoundFont.
#include <stdlib.h>

#include "formats/instruments/dls.h"
#include "formats/instruments/soundfont.h"
#include "fuzz.h"

static bool can_play(const struct dls_region *region) {
	const struct dls_wave *wave = region->wave;
	const struct dls_sampling *sampling = &region->sampling;
	return sampling->loop_start <= sampling->loop_end && sampling->loop_end <= wave->frames &&
	       wave->samples[-DLS_WAVE_MARGIN] == 0 &&
	       wave->samples[wave->frames + DLS_WAVE_MARGIN - 1] == 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
	struct budget budget = {.limit = 64 << 20};
	struct fault fault;
	struct dls dls;
	if (dls_parse(&dls, data, size, &budget, &fault)) {
		for (size_t i = 0; i < dls.instrument_count; i++) {
			for (size_t j = 0; j < dls.instruments[i].region_count; j++) {
				if (!can_play(&dls.regions[dls.instruments[i].first_region + j])) {
					abort();
				}
			}
		}
		dls_free(&dls);
	}
	if (budget.used != 0) {
		abort();
	}
	struct input input = input_from_bytes(data, size);
	soundfont_outline(&input, &(struct soundfont_outline){0}, &fault);
	return 0;
}
