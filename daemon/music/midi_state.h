// The programs, controllers and bends that a score's messages have set. It is plain data, so it can
// be run forward to any point of the score ("chased"), and copied.
#ifndef FFSND_MIDI_STATE_H
#define FFSND_MIDI_STATE_H

#include "formats/instruments/font.h"
#include "formats/midi.h"
#include "formats/score/score.h"

#define PARAMETER_UNSET UINT16_MAX

struct midi_channel {
	struct patch patch;
	uint8_t controls[CONTROL_SOUND_OFF];
	uint8_t pressure;
	uint16_t bend;
	uint16_t parameters[RPN_COUNT];
};

struct midi_state {
	uint16_t volume; // of all channels, in 14 bits
	bool xg;
	struct midi_channel channels[SCORE_CHANNELS_MAX];
};

// As a General MIDI synthesiser is when it is turned on.
struct midi_channel midi_channel_initial(bool drums);
void midi_state_init(struct midi_state *midi, const struct score *score);
// Notes and flow events change nothing.
void midi_state_apply(struct midi_state *midi, const struct score *score,
		      const struct score_event *event);

#endif
