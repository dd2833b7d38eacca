// Chooses the synthesiser that plays a sequence.
#ifndef FFSND_SYNTH_CHOICE_H
#define FFSND_SYNTH_CHOICE_H

struct synthesiser_class;

// After the first, in the order of `synth_choices`.
enum synth_choice {
	SYNTH_BY_INSTRUMENTS,
	SYNTH_WAVETABLE,
	SYNTH_OPL,
	SYNTH_SPU,
	SYNTH_PORT,
};

// `instruments` may be NULL. Blocks on the disk only for SYNTH_BY_INSTRUMENTS with instruments.
const struct synthesiser_class *synth_choose(enum synth_choice choice, const char *instruments);

#endif
