#include "music/synth_choice.h"

#include "music/fm.h"
#include "music/port.h"
#include "music/sampler.h"
#include "music/wavetable.h"

static const struct synthesiser_class *const classes[] = {
	[SYNTH_WAVETABLE] = &wavetable_class,
	[SYNTH_OPL] = &fm_class,
	[SYNTH_SPU] = &sampler_class,
	[SYNTH_PORT] = &port_class,
};

// A bank that cannot be read, or that nothing takes, is the wavetable's to refuse.
static enum synth_choice choose_by_bank(const char *path) {
	struct input bank;
	if (!path || !input_open(&bank, path, &(struct fault){0})) {
		return SYNTH_WAVETABLE;
	}
	enum synth_choice choice = SYNTH_WAVETABLE;
	while (choice < COUNT_OF(classes) &&
	       !(classes[choice]->takes_bank && classes[choice]->takes_bank(&bank))) {
		choice++;
	}
	input_close(&bank);
	return choice < COUNT_OF(classes) ? choice : SYNTH_WAVETABLE;
}

const struct synthesiser_class *synth_choose(enum synth_choice choice, const char *instruments) {
	return classes[choice == SYNTH_BY_INSTRUMENTS ? choose_by_bank(instruments) : choice];
}
