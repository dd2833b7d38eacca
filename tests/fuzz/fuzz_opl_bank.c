// OPL banks: AIL's, GENMIDI and WADs.
#include <stdlib.h>

#include "formats/instruments/opl_bank.h"
#include "fuzz.h"

static unsigned count_timbres(const struct opl_bank *bank) {
	unsigned count = 0;
	for (unsigned i = 0; i < MIDI_VALUES * MIDI_VALUES; i++) {
		const struct opl_timbre *timbre =
			opl_bank_find(bank, i / MIDI_VALUES, i % MIDI_VALUES);
		// The driver for an OPL2 has no room for four operators.
		unsigned pairs_max = bank->rules == OPL_DMX || bank->has_four_operators ? 2 : 1;
		if (timbre && timbre->pair_count > pairs_max) {
			abort();
		}
		count += timbre != NULL;
	}
	return count;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
	struct budget budget = {.limit = 256 << 10}; // half of what a bank can take
	struct input input = input_from_bytes(data, size);
	struct fault fault;
	struct opl_bank bank;
	if (opl_bank_load(&bank, &input, &budget, &fault)) {
		if (!opl_bank_recognise(&input) || count_timbres(&bank) == 0) {
			abort();
		}
		opl_bank_free(&bank);
	}
	if (budget.used != 0) {
		abort();
	}
	return 0;
}
