// All that a score's messages have set: programs, controllers, bends. It makes no sound, so it can
// be run forward to any point of the score, and copied.
#ifndef FFSND_SETUP_H
#define FFSND_SETUP_H

#include "formats/instruments/dls.h"
#include "formats/score/midi.h"
#include "formats/score/score.h"

#define PARAMETER_UNSET UINT16_MAX

// One channel's.
struct part {
	struct patch patch;
	uint8_t controls[CONTROL_SOUND_OFF];
	uint8_t pressure;
	uint16_t bend;
	uint16_t parameters[RPN_COUNT];
};

struct setup {
	uint16_t volume; // of all parts, in 14 bits
	bool xg;
	struct part parts[SCORE_CHANNELS_MAX];
};

// As a General MIDI synthesiser is when it is turned on.
struct part part_initial(bool drums);
void setup_init(struct setup *setup, const struct score *score);
// Notes and signs change nothing.
void setup_apply(struct setup *setup, const struct score *score, const struct score_event *event);

#endif
